// Package hint checks and edits the storage parameters of a relation, which WITH (...) gives. They tune
// PostgreSQL's heap and vacuum and change no result, so they are kept only for dumps.
package hint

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

// kind is the type of a parameter, as messages call it.
type kind string

const (
	boolean kind = "boolean"
	integer kind = "integer"
	float   kind = "floating point"
	// boolOrAuto is the one enum.
	boolOrAuto kind = "enum"
)

// domain is what a parameter accepts.
type domain struct {
	kind     kind
	min, max float64
}

var (
	flag    = domain{kind: boolean}
	count   = domain{integer, -1, math.MaxInt32}
	factor  = domain{float, 0, 100}
	percent = domain{integer, 10, 100}
)

// Set has the parameters of one kind of relation.
type Set map[string]domain

// Index has the parameters of an index.
var Index = Set{
	"fillfactor":             percent,
	"deduplicate_items":      flag,
	"fastupdate":             flag,
	"gin_pending_list_limit": count,
	"autosummarize":          flag,
	"pages_per_range":        count,
	"buffering":              {kind: boolOrAuto},
}

// OfClass has the parameters of the operator classes of an access method.
func OfClass(method string) Set {
	return map[string]Set{
		"gist": {"siglen": count},
		"brin": {"values_per_range": count, "n_distinct_per_range": {float, -1, math.MaxInt32}, "false_positive_rate": factor},
	}[method]
}

// View has a view's options, besides check_option. Unlike the others, the binder reads them.
var View = Set{"security_barrier": flag, "security_invoker": flag}

var table = Set{
	"fillfactor":                            percent,
	"parallel_workers":                      {integer, 0, 1024},
	"toast_tuple_target":                    {integer, 128, 8160},
	"oids":                                  flag,
	"user_catalog_table":                    flag,
	"vacuum_truncate":                       flag,
	"vacuum_index_cleanup":                  {kind: boolOrAuto},
	"autovacuum_enabled":                    flag,
	"log_autovacuum_min_duration":           count,
	"autovacuum_vacuum_threshold":           count,
	"autovacuum_vacuum_scale_factor":        factor,
	"autovacuum_vacuum_insert_threshold":    count,
	"autovacuum_vacuum_insert_scale_factor": factor,
	"autovacuum_analyze_threshold":          count,
	"autovacuum_analyze_scale_factor":       factor,
	"autovacuum_vacuum_cost_limit":          count,
	"autovacuum_vacuum_cost_delay":          factor,
	"autovacuum_freeze_min_age":             count,
	"autovacuum_freeze_max_age":             count,
	"autovacuum_freeze_table_age":           count,
	"autovacuum_multixact_freeze_min_age":   count,
	"autovacuum_multixact_freeze_max_age":   count,
	"autovacuum_multixact_freeze_table_age": count,
}

// Check checks the parameters of a WITH or a SET.
func (set Set) Check(nodes []*pg.Node) error {
	seen := map[[2]string]bool{}
	for _, node := range nodes {
		option := node.GetDefElem()
		accepted, found := set[option.Defname]
		key := [2]string{option.Defnamespace, option.Defname}
		switch {
		case option.Defnamespace != "" && option.Defnamespace != "toast":
			return errParameter(`unrecognized parameter namespace "%s"`, option.Defnamespace)
		case !found || option.Defnamespace != "" && !ofToast(option.Defname):
			return errParameter(`unrecognized parameter "%s"`, option.Defname)
		case seen[key]:
			return errParameter(`parameter "%s" specified more than once`, option.Defname)
		}
		seen[key] = true
		if err := accepted.check(option.Defname, valueOf(option)); err != nil {
			return err
		}
	}
	return nil
}

// CheckTable is Check for a table of the given kind.
func CheckTable(of catalog.TableKind, nodes []*pg.Node) error {
	if of == catalog.Partitioned && slices.ContainsFunc(nodes, func(n *pg.Node) bool { return n.GetDefElem().Defname != "oids" }) {
		return pgerr.New(pgerr.WrongObjectType, "cannot specify storage parameters for a partitioned table").
			WithHint("Specify storage parameters for its leaf partitions instead.")
	}
	return table.Check(nodes)
}

func (d domain) check(name, text string) error {
	invalid := errParameter(`invalid value for %s option "%s": %s`, d.kind, name, text)
	if d.kind == boolean || d.kind == boolOrAuto {
		on, err := types.Bool.ParseText([]byte(text), &types.Format{})
		switch {
		case err != nil && (d.kind != boolOrAuto || text != "auto"):
			return invalid
		case name == "oids" && on.True():
			return pgerr.New(pgerr.FeatureNotSupported, "tables declared WITH OIDS are not supported")
		}
		return nil
	}
	switch n, err := strconv.ParseFloat(text, 64); {
	case err != nil || math.IsNaN(n):
		return invalid
	case n < d.min || n > d.max:
		return errParameter(`value %s out of bounds for option "%s"`, text, name).
			WithDetail(`Valid values are between "%.0f" and "%.0f".`, d.min, d.max)
	}
	return nil
}

// With returns old with some parameters set.
func With(old catalog.Options, nodes []*pg.Node) catalog.Options {
	hints := slices.Clone(old)
	for _, node := range nodes {
		if option := node.GetDefElem(); option.Defname != "oids" {
			hints = append(remove(hints, nameOf(option)), catalog.Option{Name: nameOf(option), Value: valueOf(option)})
		}
	}
	return hints
}

// Without returns old with some parameters reset. Any name may be.
func Without(old catalog.Options, nodes []*pg.Node) catalog.Options {
	hints := slices.Clone(old)
	for _, node := range nodes {
		hints = remove(hints, nameOf(node.GetDefElem()))
	}
	return hints
}

// nameOf is the name under which a parameter is stored.
func nameOf(option *pg.DefElem) string {
	if option.Defnamespace != "" {
		return option.Defnamespace + "." + option.Defname
	}
	return option.Defname
}

// ofToast reports whether a parameter is one that a TOAST table has too.
func ofToast(name string) bool {
	return strings.Contains(name, "vacuum") && !strings.Contains(name, "analyze")
}

func remove(hints catalog.Options, name string) catalog.Options {
	return slices.DeleteFunc(hints, func(o catalog.Option) bool { return o.Name == name })
}

func valueOf(option *pg.DefElem) string { return cmp.Or(syntax.OptionText(option), "true") }

func errParameter(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}
