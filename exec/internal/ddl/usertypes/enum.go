package usertypes

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/shards"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Ranks start rankGap apart, and stay within maxRank of 0. That leaves room for a million labels, and for 41 halvings of a gap.
const (
	rankGap = 1 << 41
	maxRank = 1 << 61
)

func labelIndex(labels []types.Label, name string) int {
	return slices.IndexFunc(labels, func(l types.Label) bool { return l.Name == name })
}

func checkLabel(name string) error {
	if len(name) > types.MaxNameLength {
		return pgerr.New(pgerr.InvalidName, `invalid enum label "%s"`, name).
			WithDetail("Labels must be %d bytes or less.", types.MaxNameLength)
	}
	return nil
}

// withLabel inserts a label at a place in a list, with a rank between those of its neighbours.
func withLabel(c *command.Command, labels []types.Label, at int, name string) ([]types.Label, error) {
	var rank int64
	switch {
	case len(labels) == 0:
	case at == 0:
		rank = labels[0].Rank - rankGap
	case at == len(labels):
		rank = labels[at-1].Rank + rankGap
	default:
		rank = labels[at-1].Rank + (labels[at].Rank-labels[at-1].Rank)/2
	}
	if at > 0 && rank == labels[at-1].Rank || max(rank, -rank) > maxRank {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, `no room is left for enum label "%s" at this place`, name).
			WithHint("Create a new type with all the labels, and convert the columns to it.")
	}
	return slices.Insert(labels, at, types.Label{OID: c.NewOID(), Name: name, Rank: rank}), checkLabel(name)
}

// CreateEnum runs CREATE TYPE AS ENUM.
func CreateEnum(c *command.Command, stmt *pg.CreateEnumStmt) error {
	enum, err := newType(c, stmt.TypeName, catalog.Enum)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, name := range syntax.Strings(stmt.Vals) {
		if seen[name] {
			return pgerr.New(pgerr.UniqueViolation, `enum label "%s" used more than once`, name)
		}
		seen[name] = true
		if enum.Labels, err = withLabel(c, enum.Labels, len(enum.Labels), name); err != nil {
			return err
		}
	}
	c.Put(enum)
	return nil
}

// AlterEnum runs ALTER TYPE ADD VALUE and RENAME VALUE.
func AlterEnum(c *command.Command, stmt *pg.AlterEnumStmt) error {
	enum, err := c.LockTypeOfKind(stmt.TypeName, catalog.Enum, txn.Exclusive)
	if err != nil {
		return err
	}
	labels, at := slices.Clone(enum.Labels), len(enum.Labels)
	taken := labelIndex(labels, stmt.NewVal) >= 0
	if named := stmt.OldVal + stmt.NewValNeighbor; named != "" && (!taken || stmt.OldVal != "") {
		if at = labelIndex(labels, named); at < 0 {
			return command.ErrParameter(`"%s" is not an existing enum label`, named)
		}
	}
	switch {
	case taken:
		return c.SkipIf(stmt.SkipIfNewValExists, pgerr.New(pgerr.DuplicateObject, `enum label "%s" already exists`, stmt.NewVal))
	case stmt.OldVal != "":
		labels[at].Name, err = stmt.NewVal, checkLabel(stmt.NewVal)
	case stmt.NewValNeighbor != "" && stmt.NewValIsAfter:
		labels, err = withLabel(c, labels, at+1, stmt.NewVal)
	default:
		labels, err = withLabel(c, labels, at, stmt.NewVal)
	}
	if err != nil {
		return err
	}
	if enum = command.Edit(c, enum, func(t *catalog.Type) { t.Labels = labels }); stmt.OldVal == "" {
		return nil
	}
	return shards.RefuseUnreadableValues(c, enum, fmt.Sprintf(`rename label "%s" of enum "%s"`, stmt.OldVal, enum.Name))
}
