// Package resolve says what the name of a table, a column, a type or a function means, and notes the privileges that using it takes.
// Within a view or a standard body, a name means what it did when that was defined, whatever has been renamed since.
package resolve
