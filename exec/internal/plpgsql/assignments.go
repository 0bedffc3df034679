package plpgsql

import "github.com/tributarydb/tributary/sql/binder"

// Assignments lists the statements of a trigger function's body, if all that it does is set fields of NEW and return that.
func Assignments(source string) (all []binder.Assignment, ok bool) {
	l := newLexer(source)
	for l.expect("begin"); l.accept("new"); l.expect(";") {
		l.expect(".")
		column := l.next().name
		if !l.accept(":=", "=") {
			return nil, false
		}
		all = append(all, binder.Assignment{Column: column, Value: l.until(";")})
	}
	l.expect("return", "new", ";", "end")
	l.accept(";")
	return all, l.err == nil && l.atEnd()
}
