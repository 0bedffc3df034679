package native

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/textsearch/analysis"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// vectorUpdater keeps a tsvector column up to date. The trigger's arguments name that column, a configuration, and the columns of text.
type vectorUpdater struct {
	session routine.Session
	// fromColumn is set if the second argument names a column that has each row's configuration.
	fromColumn bool

	// analyzers has those of one version of the catalog.
	catalog   *catalog.Catalog
	analyzers map[types.OID]*analysis.Analyzer
}

func newVectorUpdater(s routine.Session, shape routine.Shape) body {
	return (&vectorUpdater{session: s, fromColumn: shape.Name == "tsvector_update_trigger_column"}).run
}

func checkFiring(call *routine.TriggerCall) error {
	var fault string
	switch {
	case call.Firing&catalog.EachRow == 0:
		fault = "must be fired for row"
	case call.Firing&catalog.Before == 0:
		fault = "must be fired BEFORE event"
	case call.Event == catalog.OnDelete:
		fault = "must be fired for INSERT or UPDATE"
	case len(call.Args) < 3:
		fault = "arguments must be tsvector_field, ts_config, text_field1, ...)"
	default:
		return nil
	}
	return pgerr.New(pgerr.TriggerProtocolViolated, "tsvector_update_trigger: %s", fault)
}

// column finds one that an argument names. role and kind are for errors.
func column(call *routine.TriggerCall, name, role, kind string, allowed ...types.Type) (int, error) {
	position := call.Table.Position(name)
	if position < 0 {
		return 0, pgerr.New(pgerr.UndefinedColumn, `%s "%s" does not exist`, role, name)
	} else if !slices.ContainsFunc(allowed, call.Table.Columns[position].Type.Base().Is) {
		return 0, pgerr.New(pgerr.DatatypeMismatch, `column "%s" is not of %s type`, name, kind)
	}
	return position, nil
}

func (u *vectorUpdater) configuration(call *routine.TriggerCall, row []vector.Value) (types.OID, error) {
	name := call.Args[1]
	if u.fromColumn {
		position, err := column(call, name, "configuration column", "regconfig", types.Regconfig)
		if err == nil && row[position].Null {
			err = pgerr.New(pgerr.NullValueNotAllowed, `configuration column "%s" must not be null`, name)
		}
		return types.OID(row[position].Word), err
	}
	if parts, _ := quote.SplitName(name); len(parts) == 1 { // the answer must not depend on search_path
		return 0, pgerr.New(pgerr.InvalidParameterValue, `text search configuration name "%s" must be schema-qualified`, name)
	}
	return u.session.ObjectOID(types.Regconfig, name)
}

func (u *vectorUpdater) analyzer(call *routine.TriggerCall, row []vector.Value) (*analysis.Analyzer, error) {
	oid, err := u.configuration(call, row)
	if err != nil {
		return nil, err
	}
	if now := u.session.Version().Relations.Catalog; now != u.catalog {
		u.catalog, u.analyzers = now, map[types.OID]*analysis.Analyzer{}
	}
	if u.analyzers[oid] == nil {
		if u.analyzers[oid], err = analysis.New(u.catalog, oid); err != nil {
			return nil, err
		}
		u.analyzers[oid].Notice = u.session.Notice
	}
	return u.analyzers[oid], nil
}

func (u *vectorUpdater) run(invocation routine.Call) (vector.Value, error) {
	call := invocation.Trigger
	if err := checkFiring(call); err != nil {
		return vector.Null, err
	}
	target, err := column(call, call.Args[0], "tsvector column", "tsvector", types.TSVector)
	if err != nil {
		return vector.Null, err
	}
	row := routine.Fields(nil, call.Table.Row, call.New)
	analyzer, err := u.analyzer(call, row)
	if err != nil {
		return vector.Null, err
	}
	document, due := analyzer.NewDocument(), call.Event == catalog.OnInsert
	for _, name := range call.Args[2:] {
		position, err := column(call, name, "column", "a character", types.Text, types.Varchar)
		if err == nil {
			due = due || call.Assigns(position)
			err = document.Add(u.session.Context(), row[position].Bytes, false)
		}
		if err != nil {
			return vector.Null, err
		}
	}
	if !due {
		return call.New, nil
	}
	row[target], err = types.TSVectorValue(document.Vector())
	return routine.Row(call.Table.Row, row), err
}
