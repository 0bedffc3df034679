package subscription

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// params are those of a statement that is being spelled.
type params [][]byte

func (p *params) add(text []byte) string {
	*p = append(*p, text)
	return fmt.Sprint("$", len(*p))
}

func (t *target) columnList() string {
	names := make([]string, len(t.columns))
	for i, c := range t.columns {
		names[i] = c.name
	}
	return strings.Join(names, ", ")
}

func (t *target) applyOne(event *fdw.Event) error {
	if event.Kind == fdw.Insert {
		return t.insert(event.New)
	}
	var p params
	old := event.Identity()
	where := " WHERE " + t.match(&p, old)
	if t.key == nil {
		if n, err := t.session.Exec(t.owner, "SELECT FROM "+t.only+where, p...); err != nil {
			return err
		} else if n > 1 {
			return t.changeOneOf(n, where, p, event)
		}
	}
	sql := "DELETE FROM " + t.only + where
	if event.Kind == fdw.Update {
		sql = t.spellUpdate(&p, event, where)
	}
	n, err := t.session.Exec(t.owner, sql, p...)
	if err == nil && n != 1 {
		return t.errNotFound(n, old)
	}
	return err
}

func (t *target) insert(row fdw.Row) error {
	var p params
	values := make([]string, len(row))
	for i, datum := range row {
		values[i] = p.add(datum.Text)
	}
	_, err := t.session.Exec(t.owner, fmt.Sprintf("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE VALUES (%s)", t.name, t.columnList(), strings.Join(values, ", ")), p...)
	return err
}

// match spells the condition for a row. Without a key it compares text, since some types have no equality, and 1.0 is not to pass for 1.00.
func (t *target) match(p *params, row fdw.Row) string {
	var conditions, values []string
	for _, i := range t.key {
		conditions = append(conditions, t.columns[i].name+" = "+p.add(row[i].Text)+"::"+t.columns[i].cast)
	}
	if t.key == nil {
		for i, c := range t.columns {
			if values = append(values, p.add(row[i].Text)+"::"+c.exact); c.comparable && row[i].Text != nil {
				conditions = append(conditions, c.name+" = "+values[i])
			}
		}
		conditions = append(conditions, fmt.Sprintf("ROW(%s)::text = ROW(%s)::text", t.columnList(), strings.Join(values, ", ")))
	}
	return strings.Join(conditions, " AND ")
}

func (t *target) spellUpdate(p *params, event *fdw.Event, where string) string {
	var assignments []string
	for i, c := range t.columns {
		switch value := event.New[i]; {
		case value.Unchanged || slices.Contains(t.key, i) && bytes.Equal(value.Text, event.Identity()[i].Text):
		case c.fixed && !slices.Contains(t.key, i):
			where += " AND " + c.name + " = " + p.add(value.Text)
		default:
			assignments = append(assignments, c.name+" = "+p.add(value.Text))
		}
	}
	if assignments == nil {
		return "SELECT FROM " + t.only + where
	}
	return "UPDATE " + t.only + " SET " + strings.Join(assignments, ", ") + where
}

// changeOneOf is for a row that has twins. Nothing tells them apart in a distributed table, so all go, and the others come back.
func (t *target) changeOneOf(twins int64, where string, p params, event *fdw.Event) error {
	if _, err := t.session.Exec(t.owner, "DELETE FROM "+t.only+where, p...); err != nil {
		return err
	}
	rows := slices.Repeat([]fdw.Row{event.Old}, int(twins-1))
	if event.Kind == fdw.Update {
		rows = append(rows, event.New)
	}
	return t.insertAll(rows)
}

func (t *target) errNotFound(found int64, row fdw.Row) error {
	var key []string
	for i, c := range t.columns {
		if t.key == nil || slices.Contains(t.key, i) {
			key = append(key, fmt.Sprintf("%s = %.100s", c.name, row[i].Text))
		}
	}
	return pgerr.New(pgerr.DataException, `table "%s" has %d rows where the publisher changed one`, t.table.Name, found).
		WithDetail("That row has %s.", strings.Join(key, ", ")).
		WithHint("Make the table match here, and the subscription goes on. Or leave out the whole transaction, with ALTER SUBSCRIPTION … SKIP.")
}
