package deparse

import pg "github.com/pganalyze/pg_query_go/v5"

// windows prints a WINDOW clause. A window that no call uses was never bound, and is left out.
func (p *printer) windows(nodes []*pg.Node) {
	first := true
	for _, node := range nodes {
		def, attempt := node.GetWindowDef(), *p
		attempt.text, attempt.err = nil, nil
		attempt.window(def)
		if attempt.err != nil {
			continue
		}
		p.writeIf(!first, ", ")
		if first {
			p.clause(1, " WINDOW ")
		}
		p.name(def.Name)
		p.write(" AS ", string(attempt.text))
		first = false
	}
}

// The bits of a window's frame options, as the parser sets them.
const (
	frameGiven = 1 << iota
	frameRange
	frameRows
	frameGroups
	frameBetween
	frameStartUnbounded
	_
	_
	frameEndUnbounded
	frameStartCurrent
	frameEndCurrent
	frameStartPreceding
	frameEndPreceding
	frameStartFollowing
	frameEndFollowing
	frameExcludeCurrent
	frameExcludeGroup
	frameExcludeTies
)

var frameWords = map[int32]string{
	frameRange:          "RANGE ",
	frameRows:           "ROWS ",
	frameGroups:         "GROUPS ",
	frameStartUnbounded: "UNBOUNDED PRECEDING",
	frameStartCurrent:   "CURRENT ROW",
	frameStartPreceding: " PRECEDING",
	frameStartFollowing: " FOLLOWING",
	frameEndUnbounded:   "UNBOUNDED FOLLOWING",
	frameEndCurrent:     "CURRENT ROW",
	frameEndPreceding:   " PRECEDING",
	frameEndFollowing:   " FOLLOWING",
	frameExcludeCurrent: " EXCLUDE CURRENT ROW",
	frameExcludeGroup:   " EXCLUDE GROUP",
	frameExcludeTies:    " EXCLUDE TIES",
}

func (p *printer) window(def *pg.WindowDef) {
	p.write("(")
	start := len(p.text)
	part := func(words string) {
		p.writeIf(len(p.text) > start, " ")
		p.write(words)
	}
	if def.Refname != "" {
		p.name(def.Refname)
	}
	if len(def.PartitionClause) > 0 {
		part("PARTITION BY ")
		list(p, def.PartitionClause, ", ", p.keyNode)
	}
	if len(def.OrderClause) > 0 {
		part("ORDER BY ")
		p.orderBy(def.OrderClause, p.keyNode)
	}
	options := def.FrameOptions
	bound := func(offset *pg.Node, bits int32) {
		if offset != nil {
			p.node(offset)
		}
		p.write(frameWords[options&bits])
	}
	if options&frameGiven != 0 {
		part(frameWords[options&(frameRange|frameRows|frameGroups)])
		p.writeIf(options&frameBetween != 0, "BETWEEN ")
		bound(def.StartOffset, frameStartUnbounded|frameStartCurrent|frameStartPreceding|frameStartFollowing)
		if options&frameBetween != 0 {
			p.write(" AND ")
			bound(def.EndOffset, frameEndUnbounded|frameEndCurrent|frameEndPreceding|frameEndFollowing)
		}
		bound(nil, frameExcludeCurrent|frameExcludeGroup|frameExcludeTies)
	}
	p.write(")")
}
