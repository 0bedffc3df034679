package parser

import pg_query "github.com/pganalyze/pg_query_go/v5"

const (
	// maxNesting is the highest score whose tree pg_query can walk on a stack of minStack bytes.
	maxNesting = 4000
	groupScore = 4
)

// group is the text between a pair of brackets, within a CASE, or a whole statement.
// What the parser keeps in flat lists divides it into runs: commas, AND, OR and the branches of a CASE.
type group struct {
	run     int // operators and keywords in the current run
	inner   int // the highest group in the current run
	highest int // the highest finished run
	chained int // set operations and joins, whose chains reach across runs
	logic   int // the levels that AND and OR add
	isCase  bool
	between bool // the next AND belongs to a BETWEEN
}

func (g *group) endRun() {
	g.highest = max(g.highest, g.run+g.inner)
	g.run, g.inner = 0, 0
}

func (g *group) score() int {
	g.endRun()
	return groupScore + g.highest + g.chained + g.logic
}

// groups are those that are open, the innermost last.
type groups []group

func (open *groups) top() *group { return &(*open)[len(*open)-1] }

func (open *groups) close() {
	closed := *open.top()
	*open = (*open)[:len(*open)-1]
	outer := open.top()
	if closed.isCase { // CASE and END can also be labels, with any part of a chain between them
		outer.chained, closed.chained = outer.chained+closed.chained, 0
	}
	outer.inner = max(outer.inner, closed.score())
}

func (open *groups) closeCases() {
	for open.top().isCase {
		open.close()
	}
}

// nestingScore bounds the depth of the parse tree without building it. Counting brackets
// is not enough: 1+1+1 has none, and is a level deeper for each term.
func nestingScore(tokens []*pg_query.ScanToken) (score int) {
	open, afterDot := groups{{}}, false
	for _, token := range tokens {
		kind, g := token.Token, open.top()
		if kind == pg_query.Token_SQL_COMMENT || kind == pg_query.Token_C_COMMENT {
			continue
		} else if afterDot && token.KeywordKind != pg_query.KeywordKind_NO_KEYWORD { // there, any keyword is a name
			kind = pg_query.Token_IDENT
		}
		afterDot = kind == '.'
		switch kind {
		case '(', '[':
			open = append(open, group{})
		case pg_query.Token_CASE:
			open = append(open, group{isCase: true})
		case ')', ']':
			if open.closeCases(); len(open) > 1 {
				open.close()
			}
		case ';':
			open.closeCases()
			if g = open.top(); len(open) == 1 {
				score, *g = max(score, g.score()), group{}
			}
			g.endRun()
		case ',':
			open.closeCases()
			open.top().endRun()
		case pg_query.Token_END_P, pg_query.Token_WHEN, pg_query.Token_THEN, pg_query.Token_ELSE:
			if !g.isCase {
				g.run++
			} else if g.endRun(); kind == pg_query.Token_END_P {
				open.close()
			}
		case pg_query.Token_BETWEEN:
			g.run, g.between = g.run+1, true
		case pg_query.Token_AND, pg_query.Token_OR:
			if !g.between {
				g.logic = 2
				g.endRun()
			}
			g.between = false
		case pg_query.Token_UNION, pg_query.Token_INTERSECT, pg_query.Token_EXCEPT, pg_query.Token_JOIN:
			g.chained++
		case pg_query.Token_SELECT, pg_query.Token_ALL, pg_query.Token_IDENT, pg_query.Token_UIDENT, pg_query.Token_PARAM,
			pg_query.Token_ICONST, pg_query.Token_FCONST, pg_query.Token_SCONST, pg_query.Token_USCONST,
			pg_query.Token_BCONST, pg_query.Token_XCONST:
		default:
			g.run++
		}
	}
	for len(open) > 1 {
		open.close()
	}
	return max(score, open[0].score())
}
