package ddl

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// hint is what a storage parameter accepts. They tune PostgreSQL's heap and vacuum, and change no
// result, so they are checked, and kept only for dumps.
type hint struct {
	kind     string // as messages call it
	min, max float64
}

var (
	booleanHint = hint{kind: "boolean"}
	countHint   = hint{"integer", -1, math.MaxInt32}
	factorHint  = hint{"floating point", 0, 100}
	fillHint    = hint{"integer", 10, 100}
)

var indexHints = map[string]hint{
	"fillfactor": fillHint, "deduplicate_items": booleanHint,
	"fastupdate": booleanHint, "gin_pending_list_limit": countHint, "autosummarize": booleanHint, "pages_per_range": countHint,
}

var tableHints = map[string]hint{
	"fillfactor": fillHint, "parallel_workers": {"integer", 0, 1024}, "toast_tuple_target": {"integer", 128, 8160},
	"oids": booleanHint, "user_catalog_table": booleanHint, "vacuum_truncate": booleanHint, "vacuum_index_cleanup": {kind: "enum"},
	"autovacuum_enabled": booleanHint, "log_autovacuum_min_duration": countHint,
	"autovacuum_vacuum_threshold": countHint, "autovacuum_vacuum_scale_factor": factorHint,
	"autovacuum_vacuum_insert_threshold": countHint, "autovacuum_vacuum_insert_scale_factor": factorHint,
	"autovacuum_analyze_threshold": countHint, "autovacuum_analyze_scale_factor": factorHint,
	"autovacuum_vacuum_cost_limit": countHint, "autovacuum_vacuum_cost_delay": factorHint,
	"autovacuum_freeze_min_age": countHint, "autovacuum_freeze_max_age": countHint, "autovacuum_freeze_table_age": countHint,
	"autovacuum_multixact_freeze_min_age": countHint, "autovacuum_multixact_freeze_max_age": countHint,
	"autovacuum_multixact_freeze_table_age": countHint,
}

func (h hint) check(name, text string) error {
	invalid := errParameter(`invalid value for %s option "%s": %s`, h.kind, name, text)
	if h.min == h.max {
		on, err := types.Bool.ParseText([]byte(text), &types.Format{})
		switch {
		case err != nil && (h.kind != "enum" || text != "auto"):
			return invalid
		case name == "oids" && on.True():
			return errFeature("tables declared WITH OIDS are not supported")
		}
		return nil
	}
	switch n, err := strconv.ParseFloat(text, 64); {
	case err != nil || math.IsNaN(n):
		return invalid
	case n < h.min || n > h.max:
		return errParameter(`value %s out of bounds for option "%s"`, text, name).WithDetail(`Valid values are between "%.0f" and "%.0f".`, h.min, h.max)
	}
	return nil
}

func checkHints(nodes []*pg.Node, known map[string]hint) error {
	seen := map[[2]string]bool{}
	return each(nodes, func(node *pg.Node) error {
		option := node.GetDefElem()
		h, found := known[option.Defname]
		key := [2]string{option.Defnamespace, option.Defname}
		switch {
		case option.Defnamespace != "" && option.Defnamespace != "toast":
			return errParameter(`unrecognized parameter namespace "%s"`, option.Defnamespace)
		case !found:
			return errParameter(`unrecognized parameter "%s"`, option.Defname)
		case seen[key]:
			return errParameter(`parameter "%s" specified more than once`, option.Defname)
		}
		seen[key] = true
		return h.check(option.Defname, cmp.Or(syntax.OptionText(option), "true"))
	})
}

// changedHints sets or removes storage parameters that have been checked. Those of a TOAST table have nowhere to go.
func changedHints(old catalog.Options, nodes []*pg.Node, reset bool) catalog.Options {
	hints := slices.Clone(old)
	for _, node := range nodes {
		if option := node.GetDefElem(); option.Defnamespace == "" && option.Defname != "oids" {
			if hints = slices.DeleteFunc(hints, func(o catalog.Option) bool { return o.Name == option.Defname }); !reset {
				hints = append(hints, catalog.Option{Name: option.Defname, Value: cmp.Or(syntax.OptionText(option), "true")})
			}
		}
	}
	return hints
}

// alterHints is SET and RESET of a table's or an index's storage parameters.
func (c *command) alterHints(oid types.OID, cmd *pg.AlterTableCmd) (err error) {
	nodes, reset := cmd.Def.GetList().Items, cmd.Subtype == pg.AlterTableType_AT_ResetRelOptions
	switch o := c.catalog().Object(oid).(type) {
	case *catalog.Index:
		err = checkHints(nodes, indexHints)
		edit(c, o, func(index *catalog.Index) { index.Hints = changedHints(o.Hints, nodes, reset) })
	case *catalog.Table:
		err = checkTableHints(o.Kind, nodes)
		edit(c, o, func(table *catalog.Table) { table.Hints = changedHints(o.Hints, nodes, reset) })
	}
	if reset { // any name may be reset
		return nil
	}
	return err
}

func checkTableHints(kind catalog.TableKind, nodes []*pg.Node) error {
	if kind == catalog.Partitioned && slices.ContainsFunc(nodes, func(n *pg.Node) bool { return n.GetDefElem().Defname != "oids" }) {
		return errWrongType("cannot specify storage parameters for a partitioned table").
			WithHint("Specify storage parameters for its leaf partitions instead.")
	}
	return checkHints(nodes, tableHints)
}

func checkTablespace(name string) error {
	if name != "" && name != "pg_default" {
		return pgerr.New(pgerr.UndefinedObject, `tablespace "%s" does not exist`, name)
	}
	return nil
}

func checkTableMethod(name string) error {
	if name != "" && name != "heap" {
		return errNoMethod(name)
	}
	return nil
}

func errNoMethod(name string) error {
	return pgerr.New(pgerr.UndefinedObject, `access method "%s" does not exist`, name)
}

// checkColumnHint checks SET STORAGE or SET STATISTICS, which are not kept either.
func (*alteration) checkColumnHint(table *catalog.Table, cmd *pg.AlterTableCmd) error {
	if cmd.Name == "" {
		return errFeature("cannot refer to non-index column by number")
	}
	column, err := columnToAlter(table, cmd.Name, "alter")
	switch storage := strings.ToLower(cmd.Def.GetString_().GetSval()); {
	case err != nil:
		return err
	case cmd.Def.GetInteger().GetIval() < -1:
		return errParameter("statistics target %d is too low", cmd.Def.GetInteger().Ival)
	case storage == "" || storage == "plain" || storage == "default":
	case storage != "external" && storage != "extended" && storage != "main":
		return errParameter(`invalid storage type "%s"`, storage)
	case column.Type.Size != -1:
		return errFeature("column data type %s can only have storage PLAIN", column.Type)
	}
	return nil
}
