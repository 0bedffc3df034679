package subscription

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
)

// leastSet is the shortest run of changes that is worth making with a few statements, rather than one for each.
var leastSet = threshold.Of(16, 2)

// apply makes some changes, with the effect of making them in order.
func (t *target) apply(events []fdw.Event) error {
	for len(events) > 0 {
		n := slices.IndexFunc(events, func(e fdw.Event) bool { return !t.isPlain(&e) })
		if n < 0 {
			n = len(events)
		}
		run := events[:max(n, 1)]
		events = events[len(run):]
		if n >= leastSet {
			if done, err := t.trySet(run); err != nil {
				return err
			} else if done {
				continue
			}
		}
		for i := range run {
			if err := t.applyOne(&run[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// isPlain reports whether a change is an insert, or is of the row with some key and says all that becomes of that.
func (t *target) isPlain(e *fdw.Event) bool {
	switch {
	case e.Kind == fdw.Insert || t.key == nil:
		return e.Kind == fdw.Insert
	case e.Kind == fdw.Delete:
		return true
	}
	return !slices.ContainsFunc(e.New, func(d fdw.Datum) bool { return d.Unchanged }) &&
		!slices.ContainsFunc(t.key, func(i int) bool { return !bytes.Equal(e.New[i].Text, e.Identity()[i].Text) })
}

var errDiffers = errors.New("the rows are not as the changes expect")

// trySet makes the net changes of a plain run. That can fail where the run would not, as when two rows trade the values of
// a unique column. It is then undone, and left to be made row by row, which also finds the row that is at fault.
func (t *target) trySet(run []fdw.Event) (done bool, err error) {
	deleted, updated, inserted, ok := t.netChanges(run)
	if !ok {
		return false, nil
	} else if _, err := t.session.Exec(0, "SAVEPOINT run"); err != nil {
		return false, err
	}
	if err = t.deleteAll(deleted); err == nil {
		if err = t.updateAll(updated); err == nil {
			err = t.insertAll(inserted)
		}
	}
	end := "RELEASE run"
	if err != nil && isPassing(pgerr.From(err)) {
		return false, err
	} else if err != nil {
		end = "ROLLBACK TO run; RELEASE run"
	}
	_, failure := t.session.Exec(0, end)
	return err == nil, failure
}

// fate is what a run does to the row with one key.
type fate struct {
	// deleted names the row that was there before, if that goes. row is the one that is there afterwards, or nil.
	deleted, row fdw.Row
	inserted     bool
}

func (t *target) netChanges(run []fdw.Event) (deleted, updated, inserted []fdw.Row, ok bool) {
	fates, byKey := make([]fate, 0, len(run)), map[string]int{}
	var key []byte
	for i := range run {
		e := &run[i]
		key = key[:0]
		for _, position := range t.key {
			key = append(append(key, e.Identity()[position].Text...), 0)
		}
		at, met := byKey[string(key)]
		if !met {
			if at, fates = len(fates), append(fates, fate{}); t.key != nil {
				byKey[string(key)] = at
			}
		}
		f := &fates[at]
		if met && (f.row == nil) != (e.Kind == fdw.Insert) { // as under a deferred key
			return nil, nil, nil, false
		} else if e.Kind == fdw.Delete && !f.inserted {
			f.deleted = e.Old
		}
		f.row, f.inserted = e.New, e.Kind == fdw.Insert || e.Kind == fdw.Update && f.inserted
	}
	for _, f := range fates {
		if f.deleted != nil {
			deleted = append(deleted, f.deleted)
		}
		if f.inserted {
			inserted = append(inserted, f.row)
		} else if f.row != nil {
			updated = append(updated, f.row)
		}
	}
	return deleted, updated, inserted, true
}

func (t *target) deleteAll(rows []fdw.Row) error {
	if rows == nil {
		return nil
	}
	var conditions []string
	for _, i := range t.key {
		conditions = append(conditions, "t."+t.equation(i))
	}
	return t.changeAll("DELETE FROM "+t.only+" t USING", t.key, conditions, rows)
}

func (t *target) updateAll(rows []fdw.Row) error {
	if rows == nil {
		return nil
	}
	var all []int
	var assignments, conditions []string
	for i, c := range t.columns {
		if all = append(all, i); c.fixed || slices.Contains(t.key, i) {
			conditions = append(conditions, "t."+t.equation(i))
		} else {
			assignments = append(assignments, t.equation(i))
		}
	}
	if assignments == nil {
		return t.changeAll("SELECT FROM "+t.only+" t,", all, conditions, rows)
	}
	return t.changeAll("UPDATE "+t.only+" t SET "+strings.Join(assignments, ", ")+" FROM", all, conditions, rows)
}

func (t *target) equation(i int) string {
	return fmt.Sprintf("%s = v.c%d::%s", t.columns[i].name, i, t.columns[i].cast)
}

// changeAll ends a statement with a join to some columns of some rows, each of which must find one.
func (t *target) changeAll(head string, positions []int, conditions []string, rows []fdw.Row) error {
	var p params
	var arrays, names []string
	for _, i := range positions {
		arrays, names = append(arrays, p.add(arrayOf(rows, i))+"::text[]"), append(names, fmt.Sprint("c", i))
	}
	n, err := t.session.Exec(t.owner, fmt.Sprintf("%s unnest(%s) v (%s) WHERE %s",
		head, strings.Join(arrays, ", "), strings.Join(names, ", "), strings.Join(conditions, " AND ")), p...)
	if err == nil && n != int64(len(rows)) {
		return errDiffers
	}
	return err
}

// arrayOf spells a column as an array of text.
func arrayOf(rows []fdw.Row, position int) []byte {
	text := []byte{'{'}
	for _, row := range rows {
		if row[position].Text == nil {
			text = append(text, "NULL,"...)
			continue
		}
		text = append(text, '"')
		for _, b := range row[position].Text {
			if b == '"' || b == '\\' {
				text = append(text, '\\')
			}
			text = append(text, b)
		}
		text = append(text, '"', ',')
	}
	text[len(text)-1] = '}'
	return text
}

var copyEscapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

func (t *target) insertAll(rows []fdw.Row) error {
	if len(rows) == 0 {
		return nil
	}
	var data []byte
	for _, row := range rows {
		for _, datum := range row {
			if datum.Text == nil {
				data = append(data, `\N`...)
			}
			for _, b := range datum.Text {
				if escape := copyEscapes[b]; escape != 0 {
					data, b = append(data, '\\'), escape
				}
				data = append(data, b)
			}
			data = append(data, '\t')
		}
		data[len(data)-1] = '\n'
	}
	return t.session.Copy(t.owner, fmt.Sprintf("COPY %s (%s) FROM STDIN", t.name, t.columnList()), bytes.NewReader(data))
}
