// Package parser turns SQL text into PostgreSQL's parse trees. It is the only caller of
// pg_query's functions, because they need guards: a NUL silently ends the text, and a
// long chain of operators overflows the C stack, which kills the process.
// It is not offered as API.
package parser

import (
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
)

// Statement is one parsed statement. The locations in Node count from the start of the whole text.
type Statement struct {
	Node   *pg_query.Node
	Text   string // its source, without the semicolon and surrounding space
	Offset int    // where Text starts in the whole text
}

var (
	// shallowBytes of text cannot nest deeply enough to do harm.
	shallowBytes = threshold.Of(2<<10, 16)
	// largeBytes of text take megabytes of memory to parse, and hold a thread meanwhile.
	largeBytes = threshold.Of(64<<10, 64)
)

const spaces = " \t\n\r\f"

var largeParses = make(chan struct{}, max(2, runtime.GOMAXPROCS(0)/2))

// Parse parses any number of statements. Empty ones are left out.
func Parse(text string) ([]Statement, error) {
	if !wellEncoded(text) {
		return nil, types.CheckEncoding([]byte(text))
	}
	if len(text) >= largeBytes {
		largeParses <- struct{}{}
		defer func() { <-largeParses }()
	}
	if len(text) >= shallowBytes {
		scan, err := pg_query.Scan(text)
		if err != nil {
			return nil, translate(err, text)
		}
		if nestingScore(scan.Tokens) > maxNesting {
			return nil, errTooDeep
		}
	}
	tree, err := pg_query.Parse(text)
	if err != nil {
		return nil, translate(err, text)
	}
	statements := make([]Statement, len(tree.Stmts))
	for i, raw := range tree.Stmts {
		end := len(text)
		if raw.StmtLen > 0 {
			end = int(raw.StmtLocation + raw.StmtLen)
		}
		source := strings.TrimLeft(text[raw.StmtLocation:end], spaces)
		statements[i] = Statement{Node: raw.Stmt, Text: strings.TrimRight(source, spaces), Offset: end - len(source)}
	}
	return statements, nil
}

func wellEncoded(text string) bool { return utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 }

// Scan splits text into tokens, and leaves out the comments.
func Scan(text string) ([]*pg_query.ScanToken, error) {
	if !wellEncoded(text) {
		return nil, types.CheckEncoding([]byte(text))
	}
	scan, err := pg_query.Scan(text)
	if err != nil {
		return nil, translate(err, text)
	}
	return slices.DeleteFunc(scan.Tokens, func(t *pg_query.ScanToken) bool {
		return t.Token == pg_query.Token_SQL_COMMENT || t.Token == pg_query.Token_C_COMMENT
	}), nil
}
