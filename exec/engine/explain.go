package engine

import (
	"fmt"
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/explain"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// readSwitches reads a list of options that are on or off, into the map of those that there are.
// The options that PostgreSQL has beside them may only be turned off.
func readSwitches(command string, nodes []*pg.Node, switches map[string]bool, lacking ...string) error {
	for _, node := range nodes {
		option := node.GetDefElem()
		text := option.Arg.GetString_().GetSval()
		if option.Arg == nil {
			text = "on"
		} else if option.Arg.GetInteger() != nil {
			text = fmt.Sprint(option.Arg.GetInteger().Ival)
		}
		on, isBool := types.ParseBool(text)
		_, known := switches[option.Defname]
		switch lacks := slices.Contains(lacking, option.Defname); {
		case option.Defname == "format" && text == "text" && lacks, lacks && isBool && !on:
		case lacks:
			return pgerr.Unsupported(`%s option "%s %s"`, command, option.Defname, text).At(option.Location)
		case !known:
			return pgerr.New(pgerr.SyntaxError, `unrecognized %s option "%s"`, command, option.Defname).At(option.Location)
		case !isBool:
			return pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", option.Defname)
		default:
			switches[option.Defname] = on
		}
	}
	return nil
}

func (s *Session) explain(stmt *pg.ExplainStmt, params binder.Params) (rows [][]string, err error) {
	on := map[string]bool{"analyze": false, "verbose": false, "costs": true, "timing": true, "summary": true}
	if err := readSwitches("EXPLAIN", stmt.Options, on, "format", "buffers", "wal", "settings", "generic_plan"); err != nil {
		return nil, err
	}
	node, params, err := s.resolveQuery(stmt.Query, params)
	if err != nil {
		return nil, err
	}
	if !planned(node) {
		return nil, pgerr.Unsupported("EXPLAIN of %s", binder.Describe(node))
	}
	start := time.Now()
	c, err := s.compile(params, func(b *binder.Binder) (*plan.Statement, error) { return b.Statement(node) })
	if err != nil {
		return nil, err
	}
	planning := time.Since(start)
	options := explain.Options{Verbose: on["verbose"], Estimates: on["costs"], Timing: on["timing"]}
	if on["analyze"] {
		if options.Actual, err = s.measure(c); err != nil {
			return nil, err
		}
	}
	running := time.Since(start) - planning
	for _, line := range explain.Lines(c.Statement, options) {
		rows = append(rows, []string{line})
	}
	if on["analyze"] && on["summary"] {
		rows = append(rows,
			[]string{fmt.Sprintf("Planning Time: %.3f ms", explain.Milliseconds(planning))},
			[]string{fmt.Sprintf("Execution Time: %.3f ms", explain.Milliseconds(running))})
	}
	return rows, nil
}

// measure runs a plan, and returns what each node did.
func (s *Session) measure(c *compiled) (func(plan.Node) explain.Actual, error) {
	run := s.newRun(c.relations)
	run.Measures = exec.Measures{}
	x, err := s.start(c, nil, exec.Build(c.Statement, run, false))
	if err == nil {
		_, err = s.finish(&x, discard)
	}
	return func(node plan.Node) explain.Actual {
		m := run.Measures[node]
		if m == nil {
			return explain.Actual{}
		}
		return explain.Actual{
			Loops: m.Loops.Load(), Rows: m.Rows.Load(), Workers: m.Workers.Load(),
			Startup: time.Duration(m.Startup.Load()), Total: time.Duration(m.Total.Load()),
		}
	}, err
}
