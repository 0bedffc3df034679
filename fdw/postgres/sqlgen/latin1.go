package sqlgen

import (
	"bytes"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// A server in LATIN1 cannot be sent '€', though s <> '€' has an answer there. Such a comparison is made between the
// bytes of both sides in UTF8, each read as one character of LATIN1. That keeps equality and order.

// BeyondLatin1 reports whether a string, or an array of them, has a character that LATIN1 lacks.
func BeyondLatin1(v vector.Value, t types.Type) bool {
	return !v.Null && Collatable(t) &&
		bytes.ContainsFunc(t.AppendText(nil, v, &types.Format{}), func(r rune) bool { return r > unicode.MaxLatin1 })
}

// AsLatin1 returns a string, or an array of them, with a character for each of its bytes.
func AsLatin1(v vector.Value, t types.Type) (vector.Value, error) {
	var text []byte
	for _, b := range t.AppendText(nil, v, &types.Format{}) {
		text = utf8.AppendRune(text, rune(b))
	}
	return t.Base().Plain().ParseText(text, &types.Format{})
}

func (p *printer) beyondLatin1(e *expr.Expr) bool {
	if e.Op == expr.Const {
		return BeyondLatin1(e.Value, e.Type)
	}
	return e.Fixed() && p.BeyondLatin1[p.argument(e.WithType(e.Type.Base()))]
}

func (p *printer) comparesBeyondLatin1(e *expr.Expr) bool {
	if !p.Latin1 || e.Func == nil || e.Func.Compare == 0 || e.Op == expr.NullIf || !Collatable(e.Args[0].Type) {
		return false
	}
	for _, arg := range e.Args { // so that parameters are numbered in the usual order
		p.expr.SQL(arg)
	}
	return slices.ContainsFunc(e.Args, p.beyondLatin1)
}

func (p *printer) compareBytes(e *expr.Expr) string {
	return expr.Printer{Custom: func(n *expr.Expr) string {
		t := n.Type.Base().Plain()
		switch {
		case n == e:
			return ""
		case !p.beyondLatin1(n):
			if t.Is(types.Name) { // it would be cut short
				t = types.Text
			}
			return fmt.Sprintf(`(convert_from(convert_to((%s)::text, 'UTF8'), 'LATIN1')::%s COLLATE "C")`, p.expr.SQL(n), expr.TypeName(t))
		case n.Op != expr.Const:
			return fmt.Sprintf("$%d::%s", p.argument(n.WithType(n.Type.Base()))+1, expr.TypeName(t))
		}
		v, err := AsLatin1(n.Value, n.Type)
		p.failed = p.failed || err != nil
		return p.expr.SQL(expr.NewConst(v, t))
	}}.SQL(e)
}
