package expr

// Expressions call rows of the table of built-in functions, so any program that has expressions has the whole table.
import _ "github.com/tributarydb/tributary/sql/builtin/all"
