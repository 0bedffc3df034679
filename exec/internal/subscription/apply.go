package subscription

import (
	"cmp"
	"maps"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
)

// Changes are written when there are this many, or this many bytes, and at the latest before the commit.
var heldChanges, heldBytes = threshold.Of(20000, 5), threshold.Of(8<<20, 200)

// applier gathers changes by table. No foreign key is checked, and no one sees them before the commit,
// so only their order within a table matters, unless that has triggers.
type applier struct {
	*worker
	targets map[*fdw.PublishedTable]*target
	// waiting has the targets that have pending changes.
	waiting      []*target
	count, bytes int
}

// targetOf returns nil if a change needs no applying.
func (a *applier) targetOf(published *fdw.PublishedTable) (t *target, err error) {
	c := a.host.Catalog()
	if t = a.targets[published]; t == nil || t.catalog != c && (t.table != nil || t.renamed != nil) {
		if err := a.flush(); err != nil { // those made by an earlier definition come first
			return nil, err
		} else if t, err = a.newTarget(c, published); err != nil {
			return nil, err
		}
		// The publisher describes a table anew whenever it has been vacuumed.
		maps.DeleteFunc(a.targets, func(old *fdw.PublishedTable, _ *target) bool {
			return old.Schema == published.Schema && old.Name == published.Name
		})
		a.targets[published] = t
	}
	if local := cmp.Or(t.table, t.renamed); local == nil || a.current < a.copiedAt && a.copied[local.OID] {
		return nil, nil
	} else if t.renamed != nil {
		return nil, a.errRenamed(published, local)
	} else if t.columns == nil {
		err = t.describe(published)
	}
	return t, err
}

func (a *applier) add(event *fdw.Event) error {
	if event.Kind == fdw.Truncate {
		return a.truncate(event)
	}
	t, err := a.targetOf(event.Table)
	if t == nil || err != nil {
		return err
	} else if t.pending == nil {
		a.waiting = append(a.waiting, t)
	}
	t.pending, a.count = append(t.pending, *event), a.count+1
	for _, row := range []fdw.Row{event.Old, event.New} {
		for _, datum := range row {
			a.bytes += len(datum.Text) + datumBytes
		}
	}
	if t.triggered || a.count >= heldChanges || a.bytes >= heldBytes {
		return a.flush()
	}
	return nil
}

const datumBytes = 32

func (a *applier) flush() error {
	for _, t := range a.waiting {
		if err := a.begin(); err != nil {
			return err
		} else if err := a.fireAtOnce(t.catalog, t.table); err != nil {
			return err
		} else if err := t.apply(t.pending); err != nil {
			return err
		}
		t.pending = nil
	}
	a.waiting, a.count, a.bytes = nil, 0, 0
	return nil
}

// truncate empties its tables with one command, as they may refer to each other.
func (a *applier) truncate(event *fdw.Event) error {
	var names []string
	var role types.OID
	for _, published := range event.Tables {
		t, err := a.targetOf(published)
		if err != nil {
			return err
		} else if t != nil {
			if names = append(names, t.only); t.triggered {
				role = t.owner
			}
		}
	}
	if err := a.flush(); err != nil || names == nil {
		return err
	} else if err := a.begin(); err != nil {
		return err
	}
	sql := "TRUNCATE " + strings.Join(names, ", ")
	if event.RestartsIdentity {
		sql += " RESTART IDENTITY"
	}
	_, err := a.session.Exec(role, sql)
	return err
}
