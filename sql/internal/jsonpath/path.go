// Package jsonpath parses, prints and runs SQL/JSON path expressions over jsonb documents.
package jsonpath

import (
	"fmt"
	"math"

	"github.com/tributarydb/tributary/sql/internal/jsonb"
	"github.com/tributarydb/tributary/sql/internal/regex"
)

// Path is a parsed path. One goroutine at a time may run it.
type Path struct {
	root   *node
	strict bool
}

// kind is what a node is.
type kind uint8

const (
	literal  kind = iota // value
	symbol               // text: $, @ or last
	variable             // text
	operator             // text, args: any operator or predicate

	// The steps.
	member      // text
	anyMember   // .*
	elements    // args: the first and the last index of each range, which may be the same node
	anyElement  // [*]
	descendants // from, to
	filter      // args
	method      // text, args
)

// node is an expression, which its steps continue, or one of those steps.
type node struct {
	kind     kind
	text     string
	value    jsonb.Value
	args     []*node
	steps    []*node
	from, to int
	// pattern and flags are those of like_regex.
	pattern *regex.Regex
	flags   string
}

// lastLevel is the level of .** that is written "last".
const lastLevel = math.MaxInt32

const (
	comparing = 2
	signed    = 5
	tightest  = 6
)

var priorities = map[string]int{
	"||": 0, "&&": 1, "==": comparing, "!=": comparing, "<": comparing, "<=": comparing, ">": comparing, ">=": comparing,
	"starts with": comparing, "+": 3, "-": 3, "*": 4, "/": 4, "%": 4,
}

func (n *node) priority() int {
	switch p, binary := priorities[n.text]; {
	case n.kind != operator || !binary:
		return tightest
	case len(n.args) == 1:
		return signed
	default:
		return p
	}
}

// tests reports whether the node, apart from its steps, is a predicate.
func (n *node) tests() bool {
	return n.kind == operator && (n.priority() <= comparing || n.priority() == tightest)
}

// Append appends the canonical text, which Parse reads as the same path.
func (p *Path) Append(dst []byte) []byte {
	if p.strict {
		dst = append(dst, "strict "...)
	}
	return p.root.append(dst, true)
}

func (n *node) append(dst []byte, bracketed bool) []byte {
	infix := n.kind == operator && (n.priority() < tightest || n.pattern != nil)
	bracketed = bracketed && infix || len(n.steps) > 0 && (n.kind == operator || n.kind == literal && n.value.Kind() == jsonb.Number)
	if bracketed {
		dst = append(dst, '(')
	}
	dst = n.appendOwn(dst)
	if bracketed {
		dst = append(dst, ')')
	}
	for _, step := range n.steps {
		dst = step.appendOwn(dst)
	}
	return dst
}

func (n *node) appendOwn(dst []byte) []byte {
	switch n.kind {
	case literal:
		return n.value.AppendText(dst)
	case variable:
		return jsonb.AppendQuoted(append(dst, '$'), []byte(n.text))
	case operator:
		return n.appendOperator(dst)
	case member:
		return jsonb.AppendQuoted(append(dst, '.'), []byte(n.text))
	case elements:
		for i, separator := 0, byte('['); i < len(n.args); i, separator = i+2, ',' {
			dst = n.args[i].append(append(dst, separator), false)
			if n.args[i] != n.args[i+1] {
				dst = n.args[i+1].append(append(dst, " to "...), false)
			}
		}
		return append(dst, ']')
	case descendants:
		return n.appendLevels(append(dst, ".**"...))
	case filter:
		return append(n.args[0].append(append(dst, "?("...), false), ')')
	case method:
		dst = append(dst, "."+n.text+"("...)
		if len(n.args) > 0 {
			dst = n.args[0].append(dst, false)
		}
		return append(dst, ')')
	}
	return append(dst, n.text...)
}

func (n *node) appendLevels(dst []byte) []byte {
	level := func(l int) string {
		if l == lastLevel {
			return "last"
		}
		return fmt.Sprint(l)
	}
	switch {
	case n.from == 0 && n.to == lastLevel:
		return dst
	case n.from == n.to:
		return fmt.Appendf(dst, "{%s}", level(n.from))
	}
	return fmt.Appendf(dst, "{%s to %s}", level(n.from), level(n.to))
}

func (n *node) appendOperator(dst []byte) []byte {
	operand := func(dst []byte, i int) []byte { return n.args[i].append(dst, n.args[i].priority() <= n.priority()) }
	switch {
	case n.text == "!":
		return append(n.args[0].append(append(dst, "!("...), false), ')')
	case n.text == "exists":
		return append(n.args[0].append(append(dst, "exists ("...), false), ')')
	case n.text == "is unknown":
		return append(n.args[0].append(append(dst, '('), false), ") is unknown"...)
	case len(n.args) == 1:
		return operand(append(dst, n.text...), 0)
	}
	dst = operand(append(operand(dst, 0), " "+n.text+" "...), 1)
	if n.flags != "" {
		dst = fmt.Appendf(dst, ` flag "%s"`, n.flags)
	}
	return dst
}
