package golden

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/types"
)

// answer renders the server's messages as the lines of a golden file.
type answer struct {
	statements []parser.Statement // those still to be answered; none if the text does not parse
	lines      []string
	unordered  [][2]int // stretches of lines whose order is free

	// The current statement's output is held back, so that notices come first and an error replaces it.
	header, rows []string
}

func (a *answer) add(message pgproto3.BackendMessage) {
	switch m := message.(type) {
	case *pgproto3.RowDescription:
		names := make([]string, len(m.Fields))
		for i, f := range m.Fields {
			names[i] = string(f.Name) + ":" + typeName(f.DataTypeOID)
		}
		a.header = []string{joinCells(names)}
	case *pgproto3.DataRow:
		cells := make([]string, len(m.Values))
		for i, v := range m.Values {
			cells[i] = cell(v, len(cells) > 1)
		}
		a.rows = append(a.rows, joinCells(cells))
	case *pgproto3.CopyData:
		a.rows = append(a.rows, quoteIfUnclear(strings.TrimSuffix(string(m.Data), "\n")))
	case *pgproto3.CommandComplete:
		a.complete(string(m.CommandTag))
	case *pgproto3.EmptyQueryResponse:
		a.complete("(empty query)")
	case *pgproto3.NoticeResponse:
		a.report((*pgproto3.ErrorResponse)(m))
	case *pgproto3.ErrorResponse:
		a.report(m)
	}
}

func (a *answer) report(m *pgproto3.ErrorResponse) {
	a.lines = append(a.lines, fmt.Sprintf("%s %s: %s", m.Severity, m.Code, quoteIfUnclear(m.Message)))
}

func (a *answer) complete(tag string) {
	a.lines = slices.Concat(a.lines, a.header, a.rows)
	if len(a.statements) > 0 {
		if !fixesOrder(a.statements[0].Node) {
			a.unordered = append(a.unordered, [2]int{len(a.lines) - len(a.rows), len(a.lines)})
		}
		a.statements = a.statements[1:]
	}
	if a.header == nil {
		a.lines = append(a.lines, tag)
	}
	a.header, a.rows = nil, nil
}

func fixesOrder(node *pg_query.Node) bool {
	query := cmp.Or(node.GetCopyStmt().GetQuery(), node)
	return len(query.GetSelectStmt().GetSortClause()) > 0 || node.GetExplainStmt() != nil || node.GetFetchStmt() != nil
}

func (a *answer) matches(want []string) bool {
	if len(want) != len(a.lines) {
		return false
	}
	got, want := slices.Clone(a.lines), slices.Clone(want)
	for _, stretch := range a.unordered {
		slices.Sort(got[stretch[0]:stretch[1]])
		slices.Sort(want[stretch[0]:stretch[1]])
	}
	return slices.Equal(got, want)
}

// failsAs reports whether the answer is an error with the code of the one that is wanted.
func (a *answer) failsAs(want []string) bool {
	if len(want) == 0 || len(want) != len(a.lines) {
		return false
	}
	code, _, _ := strings.Cut(want[len(want)-1], ":")
	return strings.HasPrefix(code, "ERROR ") && strings.HasPrefix(a.lines[len(want)-1], code)
}

func joinCells(cells []string) string { return cmp.Or(strings.Join(cells, "|"), "(no columns)") }

func cell(value []byte, hasNeighbours bool) string {
	switch text := string(value); {
	case value == nil:
		return "NULL"
	case text == "NULL", hasNeighbours && strings.Contains(text, "|"):
		return strconv.Quote(text)
	default:
		return quoteIfUnclear(text)
	}
}

// quoteIfUnclear quotes what an editor might trim, what would break the line, and what looks quoted already.
func quoteIfUnclear(text string) string {
	_, err := strconv.Unquote(text)
	if text == "" || err == nil && text[0] == '"' || strings.TrimRightFunc(text, unicode.IsSpace) != text || !utf8.ValidString(text) ||
		strings.ContainsFunc(text, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// firstUserOID begins the numbers that differ from one server to another.
const firstUserOID = 16384

// Type names come from outside Tributary, so that a wrong OID of ours shows.
var (
	driverTypes = pgtype.NewMap()
	otherTypes  = map[uint32]string{22: "int2vector", 24: "regproc", 30: "oidvector", 194: "pg_node_tree", 790: "money",
		2202: "regprocedure", 2205: "regclass", 2206: "regtype", 2278: "void", 3615: "tsquery", 3734: "regconfig", 4089: "regnamespace", 4096: "regrole"}
)

func typeName(oid uint32) string {
	if t, ok := driverTypes.TypeForOID(oid); ok {
		return t.Name
	}
	if t, known := types.ByOID(types.OID(oid)); oid >= firstUserOID || known && t.Created() {
		return "user-defined"
	}
	return cmp.Or(otherTypes[oid], fmt.Sprint(oid))
}
