package deparse

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
)

var modeWords = map[catalog.Mode]string{catalog.In: "IN ", catalog.Out: "OUT ", catalog.InOut: "INOUT ", catalog.Variadic: "VARIADIC "}

func (s Style) parameterType(t types.Type) string {
	if (t.Is(types.Bpchar) || t.Is(types.Bit)) && !t.UserDefined() {
		return t.String()
	}
	return s.Type(t)
}

func (p *printer) parameters(r *catalog.Routine, ofTable, defaults bool) {
	listed := slices.DeleteFunc(slices.Clone(r.Params), func(param catalog.Parameter) bool {
		return (param.Mode == catalog.TableColumn) != ofTable
	})
	list(p, listed, ", ", func(param catalog.Parameter) {
		p.writeIf(param.Mode != catalog.In || r.Kind == catalog.Procedure, modeWords[param.Mode])
		p.writeIf(param.Name != "", quote.QuoteIdent(param.Name), " ")
		p.write(p.parameterType(param.Type))
		if defaults && param.Default != nil {
			p.write(" DEFAULT ")
			p.stored(param.Default)
		}
	})
}

// Parameters prints a routine's list of parameters, with or without their defaults.
func (s Style) Parameters(r *catalog.Routine, defaults bool) (string, error) {
	p := &printer{Style: s}
	p.parameters(r, false, defaults)
	return p.result()
}

// Result prints what follows RETURNS, or for a procedure nothing.
func (s Style) Result(r *catalog.Routine) string {
	p := &printer{Style: s}
	switch {
	case r.Kind == catalog.Procedure:
	case len(r.Params) > 0 && r.Params[len(r.Params)-1].Mode == catalog.TableColumn:
		p.write("TABLE")
		p.bracketed(func() { p.parameters(r, true, false) })
	default:
		p.writeIf(r.ReturnsSet, "SETOF ")
		p.write(s.parameterType(r.Result))
	}
	return string(p.text)
}

// Routine prints the statement that creates a function or a procedure.
func (s Style) Routine(r *catalog.Routine) (string, error) {
	p, kind := &printer{Style: s}, r.Kind.String()
	p.write("CREATE OR REPLACE ", strings.ToUpper(kind), " ", s.Names.SQLName(r))
	p.bracketed(func() { p.parameters(r, false, true) })
	p.writeIf(r.Kind != catalog.Procedure, "\n RETURNS ", s.Result(r))
	p.write("\n LANGUAGE ", r.Language, "\n")
	before := len(p.text)
	p.write(map[byte]string{'i': " IMMUTABLE", 's': " STABLE"}[r.Volatility],
		map[byte]string{'s': " PARALLEL SAFE", 'r': " PARALLEL RESTRICTED"}[r.Parallel])
	p.writeIf(r.Strict, " STRICT")
	p.writeIf(r.SecurityDefiner, " SECURITY DEFINER")
	p.writeIf(r.Leakproof, " LEAKPROOF")
	p.writeIf(r.Cost != 100, fmt.Sprintf(" COST %g", r.Cost))
	p.writeIf(r.ReturnsSet && r.Rows != 1000, fmt.Sprintf(" ROWS %g", r.Rows))
	p.writeIf(len(p.text) > before, "\n")
	for _, setting := range r.Settings {
		name, value, _ := strings.Cut(setting, "=")
		values := []string{value}
		if definition, known := settings.Lookup(name); known && definition.QuoteList {
			values = listItems(value)
		}
		p.write(" SET ", quote.QuoteIdent(name), " TO ")
		list(p, values, ", ", func(value string) { p.write(quote.QuoteLiteral(value)) })
		p.write("\n")
	}
	for strings.Contains(r.Body, "$"+kind) {
		kind += "x"
	}
	if r.Standard {
		p.body(r)
		p.write("\n")
	} else {
		p.write("AS $", kind, "$", r.Body, "$", kind, "$\n")
	}
	return p.result()
}

var listItem = regexp.MustCompile(`"(?:[^"]|"")*"|[^", ]+`)

// listItems splits a list of names, which may be quoted.
func listItems(text string) []string {
	items := listItem.FindAllString(text, -1)
	for i, item := range items {
		if item[0] == '"' {
			items[i] = strings.ReplaceAll(item[1:len(item)-1], `""`, `"`)
		}
	}
	return items
}

// When prints a trigger's condition, or nothing.
func (s Style) When(t *catalog.Trigger) (string, error) {
	if t = s.Names.Original(t); t.When == nil {
		return "", nil
	}
	row, _ := s.Names.Type(catalog.Get[*catalog.Table](s.Names.Catalog, t.Scope).RowType)
	p := &printer{Style: s, table: catalog.WhenTable(row), rows: true}
	p.stored(t.When)
	return p.result()
}

// Trigger prints the statement that creates a trigger.
func (s Style) Trigger(t *catalog.Trigger) (string, error) {
	p, original := s.over(t.Scope), s.Names.Original(t)
	p.write("CREATE ")
	p.writeIf(t.Constraint, "CONSTRAINT ")
	p.write("TRIGGER ", quote.QuoteIdent(t.Name), " ", t.Firing.Timing(), " ")
	list(p, t.Firing.Events(), " OR ", func(event string) {
		p.write(event)
		if event == "UPDATE" && original.Columns != nil {
			table := s.over(original.Scope).table
			p.write(" OF ")
			list(p, original.Columns, ", ", func(id catalog.ColumnID) { p.name(table.ColumnOf(id).Name) })
		}
	})
	if s.Pretty {
		p.write(" ON ", s.Names.ShortName(p.table))
	} else {
		p.write(" ON ", s.Names.SQLName(p.table))
	}
	if t.From != 0 {
		p.write(" FROM ", s.Names.ShortName(s.Names.Object(t.From)))
	}
	if t.Constraint {
		p.writeIf(!t.Deferrable, " NOT")
		p.write(" DEFERRABLE INITIALLY ", map[bool]string{true: "DEFERRED", false: "IMMEDIATE"}[t.InitiallyDeferred])
	}
	p.writeIf(t.OldTable+t.NewTable != "", " REFERENCING")
	p.writeIf(t.OldTable != "", " OLD TABLE AS ", quote.QuoteIdent(t.OldTable))
	p.writeIf(t.NewTable != "", " NEW TABLE AS ", quote.QuoteIdent(t.NewTable))
	p.write(" FOR EACH ", t.Firing.Level())
	when, err := s.When(t)
	p.writeIf(when != "", " WHEN (", when, ")")
	p.write(" EXECUTE FUNCTION ", s.Names.RoutineName(catalog.Get[*catalog.Routine](s.Names.Catalog, t.Function)))
	p.bracketed(func() {
		list(p, t.Args, ", ", func(arg string) { p.write("'", strings.ReplaceAll(arg, "'", "''"), "'") })
	})
	return string(p.text), err
}
