package parser

import pg_query "github.com/pganalyze/pg_query_go/v5"

const (
	// maxNesting is the highest score whose tree pg_query can walk on a stack of minStack bytes.
	maxNesting = 4000
	groupScore = 4
)

// group is the text between a pair of brackets, or a whole statement. Commas divide it into runs.
type group struct {
	run     int // operators and keywords in the current run
	inner   int // the highest group in the current run
	highest int // the highest finished run
	chained int // set operations and joins, whose chains reach across commas
}

func (g *group) endRun() {
	g.highest = max(g.highest, g.run+g.inner)
	g.run, g.inner = 0, 0
}

func (g *group) score() int {
	g.endRun()
	return groupScore + g.highest + g.chained
}

// nestingScore bounds the depth of the parse tree without building it. Counting brackets
// is not enough: 1+1+1 has none, and is a level deeper for each term.
func nestingScore(tokens []*pg_query.ScanToken) (score int) {
	open := []group{{}}
	closeGroup := func() {
		inner := open[len(open)-1].score()
		open = open[:len(open)-1]
		outer := &open[len(open)-1]
		outer.inner = max(outer.inner, inner)
	}
	for _, token := range tokens {
		g := &open[len(open)-1]
		switch token.Token {
		case '(', '[':
			open = append(open, group{})
		case ')', ']':
			if len(open) > 1 {
				closeGroup()
			}
		case ';':
			g.endRun()
			if len(open) == 1 {
				score, *g = max(score, g.score()), group{}
			}
		case ',':
			g.endRun()
		case pg_query.Token_UNION, pg_query.Token_INTERSECT, pg_query.Token_EXCEPT, pg_query.Token_JOIN:
			g.chained++
		case pg_query.Token_SELECT, pg_query.Token_ALL, pg_query.Token_IDENT, pg_query.Token_UIDENT, pg_query.Token_PARAM,
			pg_query.Token_ICONST, pg_query.Token_FCONST, pg_query.Token_SCONST, pg_query.Token_USCONST,
			pg_query.Token_BCONST, pg_query.Token_XCONST, pg_query.Token_SQL_COMMENT, pg_query.Token_C_COMMENT:
		default:
			g.run++
		}
	}
	for len(open) > 1 {
		closeGroup()
	}
	return max(score, open[0].score())
}
