package engine

import (
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/exec/operator"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/explain"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// explainFormat returns the FORMAT among EXPLAIN's options, and the other options.
func explainFormat(stmt *pg.ExplainStmt) (format string, others []*pg.Node) {
	format = "text"
	for _, node := range stmt.Options {
		if option := node.GetDefElem(); option.Defname == "format" {
			format = option.Arg.GetString_().GetSval()
		} else {
			others = append(others, node)
		}
	}
	return format, others
}

func explainColumns(stmt *pg.ExplainStmt) []plan.Output {
	columns := textColumns("QUERY PLAN")
	if format, _ := explainFormat(stmt); format == "json" || format == "trace" {
		columns[0].Type = types.JSON
	}
	return columns
}

// explainSwitches reads the options of EXPLAIN. TIMING and SUMMARY follow ANALYZE unless they are given.
func explainSwitches(format string, options []*pg.Node) (map[string]bool, error) {
	on := map[string]bool{"analyze": false, "verbose": false, "costs": true, "timing": false, "summary": false, "buffers": false, "rules": false, "estimates": false}
	lacking := []string{"wal", "settings", "generic_plan"}
	if err := syntax.ReadSwitches("EXPLAIN", options, on, lacking...); err != nil {
		return nil, err
	}
	on["timing"], on["summary"] = on["analyze"], on["analyze"]
	switch err := syntax.ReadSwitches("EXPLAIN", options, on, lacking...); {
	case format == "xml" || format == "yaml":
		return nil, pgerr.Unsupported("EXPLAIN in the format %s", format)
	case !slices.Contains([]string{"text", "json", "trace", "svg"}, format):
		return nil, pgerr.New(pgerr.InvalidParameterValue, `unrecognized value for EXPLAIN option "format": "%s"`, format)
	case on["rules"] && (on["analyze"] || format != "text"):
		return nil, pgerr.Unsupported("EXPLAIN option RULES with ANALYZE, or in another format than text,")
	case on["timing"] && !on["analyze"]:
		return nil, pgerr.New(pgerr.InvalidParameterValue, "EXPLAIN option TIMING requires ANALYZE")
	case on["estimates"] && !on["analyze"]:
		return nil, pgerr.New(pgerr.InvalidParameterValue, "EXPLAIN option ESTIMATES requires ANALYZE")
	case !on["timing"] && (format == "trace" || format == "svg"):
		return nil, pgerr.New(pgerr.InvalidParameterValue, "EXPLAIN in the format %s requires ANALYZE and TIMING", format)
	default:
		return on, err
	}
}

func (s *Session) explain(stmt *pg.ExplainStmt, params binder.Params) (rows [][]string, err error) {
	format, others := explainFormat(stmt)
	on, err := explainSwitches(format, others)
	if err != nil {
		return nil, err
	}
	node, params, err := s.resolveQuery(stmt.Query, params)
	if err != nil {
		return nil, err
	}
	if !plancache.HasPlan(node) {
		return nil, pgerr.Unsupported("EXPLAIN of %s", syntax.Describe(node))
	}
	if on["rules"] {
		return s.explainRules(node, params, explain.Options{Verbose: on["verbose"], Estimates: on["costs"]})
	}
	start := time.Now()
	c, err := s.plans.Compile(params, func(b *binder.Binder) (*plan.Statement, error) { return b.Runnable(node) })
	if err != nil {
		return nil, err
	}
	options := explain.Options{
		Verbose:   on["verbose"],
		Estimates: on["costs"],
		Timing:    on["timing"],
		Buffers:   on["buffers"],
		Accuracy:  on["estimates"],
		Planning:  time.Since(start),
	}
	measures := &operator.Measures{Timing: on["timing"], Timeline: format == "trace" || format == "svg"}
	if on["analyze"] {
		traffic := &s.owner.Traffic
		trips, fetched := traffic.RoundTrips.Load(), traffic.Rows.Load()
		if err := s.measure(c, measures); err != nil {
			return nil, err
		}
		options.RoundTrips, options.RemoteRows = traffic.RoundTrips.Load()-trips, traffic.Rows.Load()-fetched
		options.Actual, options.Execution = measures.Of, time.Since(start)-options.Planning
	}
	if !on["summary"] {
		options.Planning, options.Execution = 0, 0
	}
	shown := explain.Describe(c.Statement, options)
	if observe := s.engine.extensions.Estimators[s.values.Estimator].Observe; observe != nil && on["analyze"] {
		observe(c.Statement, s.values, explain.TrueCounts(c.Root, measures.Of))
	}
	switch format {
	case "json":
		text, err := shown.JSON()
		return [][]string{{text}}, err
	case "trace":
		return [][]string{{shown.Trace(measures.Lanes())}}, nil
	case "svg":
		return [][]string{{shown.SVG(measures.Lanes())}}, nil
	}
	for _, line := range shown.Lines() {
		rows = append(rows, []string{line})
	}
	return rows, nil
}

// explainRules shows the plan as it was bound, and again after each pass that changes what is shown.
func (s *Session) explainRules(node *pg.Node, params binder.Params, options explain.Options) (rows [][]string, err error) {
	b, err := s.plans.Bind(params, func(b *binder.Binder) (*plan.Statement, error) { return b.Runnable(node) })
	if err != nil {
		return nil, err
	}
	var shown []string
	b.Trace = func(pass string) {
		if lines := explain.Describe(b.Statement, options).Lines(); !slices.Equal(lines, shown) {
			shown, rows = lines, append(rows, []string{"After " + pass + ":"})
			for _, line := range lines {
				rows = append(rows, []string{"  " + line})
			}
		}
	}
	_, _, err = s.optimize(b, nil)
	return rows, err
}

// measure runs a plan, and discards its rows.
func (s *Session) measure(c *plancache.Plan, measures *operator.Measures) error {
	run := s.newRun(c.Relations)
	run.Measures = measures
	x, err := s.start(c, nil, exec.Build(c.Statement, run, s, false))
	if err == nil {
		_, err = s.finish(&x, portals.Discard)
	}
	return err
}
