package subscriptions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/subscription/publisher"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
)

// refresh gives a subscription the tables that are published now.
func refresh(c *command.Command, link fdw.Link, s *catalog.Subscription, on switches, execute Execute) error {
	published, err := publisher.Tables(c.Context(), link, s.Publications)
	if err != nil {
		return err
	}
	before := s.Tables
	s.Tables = nil
	return command.Each(published, func(t *publisher.Table) error {
		find := func() *catalog.Table { return publisher.Local(c.Catalog(), s.Scope, t.Schema, t.Name) }
		if find() == nil && on.or("create_tables", false) {
			if err := (creator{c, link, execute}).createTable(t); err != nil {
				return pgerr.From(err).WithWhere("creating table %s", t.SQLName())
			}
		}
		local := find()
		if local == nil {
			return pgerr.New(pgerr.UndefinedTable, `relation "%s.%s" does not exist`, t.Schema, t.Name).
				WithHint("Create the published tables here first, or add WITH (create_tables).")
		} else if kind := command.KindOf(local); kind != command.KindTable {
			return command.ErrWrongType(`cannot use relation "%s.%s" as logical replication target`, t.Schema, t.Name).WithDetail("It is %s.", command.WithArticle(kind))
		} else if err := publisher.CheckDurable(c.Catalog(), local); err != nil && c.Home() != nil {
			return err
		}
		entry := command.First(before, func(old catalog.SubscribedTable) bool { return old.Table == local.OID })
		if entry.Table == 0 && on.or("copy_data", true) {
			entry.Copy = c.NewStorage()
		}
		if entry.Table == 0 || !on.or("copy_data", true) { // the user vouches for the rows that it has
			entry.Source = t.OID
		}
		entry.Table = local.OID
		s.Tables = append(s.Tables, entry)
		return nil
	})
}

// creator makes what a replica needs of the publisher's definitions.
type creator struct {
	*command.Command
	link    fdw.Link
	execute Execute
}

// run runs one statement. Its text holds the publisher's spelling of types, so it is checked to be no more than one.
func (c creator) run(format string, args ...any) error {
	text := fmt.Sprintf(format, args...)
	parsed, err := parser.Parse(text)
	if err != nil || len(parsed) != 1 {
		return pgerr.Syntax("the publisher described an object that cannot be read: %s", text)
	}
	_, err = c.execute(c.Session, parsed[0])
	return err
}

func (c creator) createSchema(name string) error {
	if c.Names().Schema(name) != nil {
		return nil
	}
	return c.run("CREATE SCHEMA %s", quote.QuoteIdent(name))
}

func (c creator) createTable(t *publisher.Table) error {
	if err := cmp.Or(c.createSchema(t.Schema), c.createEnums(t)); err != nil {
		return err
	}
	var parts, key []string
	for _, column := range t.Columns {
		part := quote.QuoteIdent(column.Name) + " " + column.Type
		if column.NotNull {
			part += " NOT NULL"
		}
		parts = append(parts, part)
	}
	for _, column := range slices.SortedFunc(slices.Values(t.Columns), func(a, b publisher.Column) int { return cmp.Compare(a.KeyPosition, b.KeyPosition) }) {
		if column.KeyPosition > 0 {
			key = append(key, quote.QuoteIdent(column.Name))
		}
	}
	if key != nil {
		parts = append(parts, "PRIMARY KEY ("+strings.Join(key, ", ")+")")
	}
	return c.run("CREATE TABLE %s (%s)", t.SQLName(), strings.Join(parts, ", "))
}

const enumsQuery = `SELECT nspname, typname, (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid)
	FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace WHERE typtype = 'e' AND ARRAY[t.oid, typarray] && ARRAY[%s]::regtype[]::oid[]`

// createEnums makes those of a table's that are not here.
func (c creator) createEnums(t *publisher.Table) error {
	var used []string
	for _, column := range t.Columns {
		used = append(used, quote.QuoteLiteral(column.Type))
	}
	enums, err := c.link.Query(c.Context(), fmt.Sprintf(enumsQuery, strings.Join(used, ", ")))
	if err != nil {
		return err
	}
	return command.Each(enums, func(enum []string) error {
		if err := c.createSchema(enum[0]); err != nil || c.Catalog().TypeNamed(c.Names().Schema(enum[0]).OID, enum[1]) != nil {
			return err
		}
		return c.run("CREATE TYPE %s.%s AS ENUM (%s)", quote.QuoteIdent(enum[0]), quote.QuoteIdent(enum[1]), enum[2])
	})
}

// RefreshSequences is refresh_subscription_sequences. It counts the sequences that it has set.
func RefreshSequences(c *command.Command, name string) (count int64, _ error) {
	s, err := lock(c, "alter", name)
	if err != nil {
		return 0, err
	}
	link, err := dial(c, s)
	if err != nil {
		return 0, err
	}
	defer link.Close()
	theirs, err := link.Query(c.Context(), "SELECT schemaname, sequencename FROM pg_sequences")
	if err != nil {
		return 0, err
	}
	err = command.Each(theirs, func(names []string) error {
		schema := catalog.Find[*catalog.Schema](c.Catalog(), s.Scope, names[0])
		if schema == nil || catalog.Find[*catalog.Sequence](c.Catalog(), schema.OID, names[1]) == nil {
			return nil
		}
		sequence := quote.QuoteIdent(names[0]) + "." + quote.QuoteIdent(names[1])
		state, err := link.Query(c.Context(), "SELECT last_value, is_called FROM "+sequence)
		if err == nil && len(state) == 1 {
			count++
			_, err = c.FirstRow(fmt.Sprintf("SELECT pg_catalog.setval(%s, %s, %t)", quote.QuoteLiteral(sequence), quote.QuoteLiteral(state[0][0]), state[0][1] == "t"))
		}
		return err
	})
	return count, err
}
