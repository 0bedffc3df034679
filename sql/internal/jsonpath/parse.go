package jsonpath

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/internal/jsonb"
	"github.com/tributarydb/tributary/sql/internal/regex"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// maxNodes bounds the recursion of all that works on a path.
const maxNodes = 20_000

type parser struct {
	scanner
	nodes int
	// filters and subscripts count those around the place at hand.
	filters, subscripts int
}

// Parse reads a path.
func Parse(text string) (*Path, error) {
	p := &parser{scanner: scanner{rest: strings.Clone(text)}}
	path := &Path{strict: !p.keyword("lax") && p.keyword("strict")}
	p.skip()
	if p.rest == "" && p.err == nil {
		return nil, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type jsonpath: "%s"`, text)
	}
	path.root = p.expression(0)
	p.skip()
	p.require(p.rest == "")
	return path, p.err
}

func (p *parser) count() {
	if p.nodes++; p.nodes > maxNodes {
		p.stop(pgerr.New(pgerr.StatementTooComplex, "jsonpath has more than %d parts", maxNodes))
	}
}

// apply makes an operator, whose operands must all be predicates, or none.
func (p *parser) apply(name string, predicates bool, args ...*node) *node {
	for _, arg := range args {
		p.require(predicates == (arg.tests() && len(arg.steps) == 0))
	}
	return &node{kind: operator, text: name, args: args}
}

var binaryOperators = []string{"||", "&&", "==", "!=", "<>", "<=", ">=", "<", ">", "+", "-", "*", "/", "%"}

// expression reads operators of at least the given priority.
func (p *parser) expression(least int) *node {
	for left := p.unary(); ; {
		p.skip()
		i := slices.IndexFunc(binaryOperators, func(op string) bool { return strings.HasPrefix(p.rest, op) })
		switch {
		case i >= 0:
			name := strings.Replace(binaryOperators[i], "<>", "!=", 1)
			if priorities[name] < least {
				return left
			}
			p.accept(binaryOperators[i])
			left = p.apply(name, priorities[name] < comparing, left, p.expression(priorities[name]+1))
		case least <= comparing && p.keyword("starts"):
			p.require(p.keyword("with"))
			initial := p.primary()
			p.require(initial.kind == variable || initial.kind == literal && initial.value.Kind() == jsonb.String)
			left = p.apply("starts with", false, left, initial)
		case least <= comparing && p.keyword("like_regex"):
			left = p.likeRegex(left)
		default:
			return left
		}
	}
}

func (p *parser) quoted() string {
	p.skip()
	text, quoted := p.name()
	p.require(quoted)
	return text
}

func (p *parser) likeRegex(subject *node) *node {
	pattern, flags := p.quoted(), ""
	if p.keyword("flag") {
		flags = p.quoted()
	}
	n := p.apply("like_regex", false, subject, &node{value: jsonb.NewString(pattern)})
	has := func(letter string) bool { return strings.Contains(flags, letter) }
	for _, letter := range "ismxq" {
		if has(string(letter)) {
			n.flags += string(letter)
		}
	}
	switch {
	case strings.Trim(flags, "ismxq") != "":
		p.stop(pgerr.New(pgerr.SyntaxError, "invalid input syntax for type jsonpath").
			WithDetail("Unrecognized flag character in LIKE_REGEX predicate."))
	case has("x") && !has("q"):
		p.stop(pgerr.New(pgerr.FeatureNotSupported, `XQuery "x" flag (expanded regular expressions) is not implemented`))
	}
	// What s and m say of newlines is one letter to package regex.
	options, err := regex.ParseFlags(strings.NewReplacer("sm", "w", "m", "n", "x", "").Replace("p" + n.flags))
	if err == nil {
		n.pattern, err = regex.Compile(pattern, options)
	}
	if err != nil {
		p.stop(err)
	}
	return n
}

func (p *parser) unary() *node {
	p.count()
	for _, sign := range []string{"+", "-"} {
		if !p.accept(sign) {
			continue
		}
		operand := p.unary()
		if operand.kind != literal || operand.value.Kind() != jsonb.Number || len(operand.steps) > 0 {
			return p.apply(sign, false, operand)
		}
		if sign == "-" {
			operand.value = jsonb.NewNumber(decimal.Neg(operand.value.Decimal()))
		}
		return operand
	}
	switch {
	case p.accept("!"):
		if p.keyword("exists") {
			return p.apply("!", true, p.exists())
		}
		return p.apply("!", true, p.bracketed())
	case p.keyword("exists"):
		return p.exists()
	}
	var n *node
	if !strings.HasPrefix(p.rest, "(") {
		n = p.primary()
	} else if n = p.bracketed(); p.keyword("is") {
		p.require(p.keyword("unknown"))
		return p.apply("is unknown", true, n)
	}
	for step := p.step(); step != nil; step = p.step() {
		n.steps = append(n.steps, step)
	}
	return n
}

func (p *parser) exists() *node { return p.apply("exists", false, p.bracketed()) }

func (p *parser) bracketed() *node {
	p.require(p.accept("("))
	if p.err != nil {
		return &node{kind: symbol}
	}
	n := p.expression(0)
	p.require(p.accept(")"))
	return n
}

func (p *parser) primary() *node {
	if text := p.number(); text != "" {
		v, err := decimal.Parse([]byte(text))
		if err != nil {
			p.stop(err)
		}
		return &node{value: jsonb.NewNumber(v)}
	}
	switch {
	case p.accept("$"):
		if name, quoted := p.name(); name != "" || quoted {
			return &node{kind: variable, text: name}
		}
		return &node{kind: symbol, text: "$"}
	case p.accept("@"):
		if p.filters == 0 {
			p.stop(pgerr.New(pgerr.SyntaxError, "@ is not allowed in root expressions"))
		}
		return &node{kind: symbol, text: "@"}
	case p.keyword("last"):
		if p.subscripts == 0 {
			p.stop(pgerr.New(pgerr.SyntaxError, "LAST is allowed only in array subscripts"))
		}
		return &node{kind: symbol, text: "last"}
	}
	switch name, quoted := p.name(); {
	case quoted:
		return &node{value: jsonb.NewString(name)}
	case name == "true" || name == "false":
		return &node{value: jsonb.NewBool(name == "true")}
	default:
		p.require(name == "null")
		return &node{value: jsonb.NewNull()}
	}
}

var methods = []string{"abs", "size", "type", "floor", "double", "ceiling", "keyvalue", "datetime"}

// step reads an accessor, a filter or a method, or returns nil.
func (p *parser) step() *node {
	p.count()
	switch {
	case p.accept("?"):
		p.filters++
		n := p.apply("?", true, p.bracketed())
		p.filters--
		n.kind = filter
		return n
	case p.accept("["):
		return p.subscript()
	case !p.accept("."):
		return nil
	case p.accept("**"):
		n := &node{kind: descendants, to: lastLevel}
		if p.accept("{") {
			n.from = p.level()
			n.to = n.from
			if p.keyword("to") {
				n.to = p.level()
			}
			p.require(p.accept("}"))
		}
		return n
	case p.accept("*"):
		return &node{kind: anyMember, text: ".*"}
	}
	p.require(p.number() == "")
	name, quoted := p.name()
	p.require(quoted || name != "")
	if quoted || !slices.Contains(methods, strings.ToLower(name)) || !p.accept("(") {
		return &node{kind: member, text: name}
	}
	n := &node{kind: method, text: strings.ToLower(name)}
	if !p.accept(")") {
		n.args = []*node{{value: jsonb.NewString(p.quoted())}}
		p.require(n.text == "datetime" && p.accept(")"))
	}
	return n
}

func (p *parser) level() int {
	if p.keyword("last") {
		return lastLevel
	}
	level, err := strconv.ParseInt(p.number(), 0, 32)
	p.require(err == nil)
	return int(level)
}

func (p *parser) subscript() *node {
	if p.accept("*") {
		p.require(p.accept("]"))
		return &node{kind: anyElement, text: "[*]"}
	}
	var bounds []*node
	for p.subscripts++; bounds == nil || p.accept(","); {
		from := p.expression(0)
		bounds = append(bounds, from, from)
		if p.keyword("to") {
			bounds[len(bounds)-1] = p.expression(0)
		}
	}
	p.subscripts--
	p.require(p.accept("]"))
	n := p.apply("", false, bounds...)
	n.kind = elements
	return n
}
