// Package subscriptions runs CREATE, ALTER and DROP SUBSCRIPTION. A subscription's worker is stopped while a transaction changes it.
package subscriptions

import (
	"cmp"
	"context"
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/drop"
	"github.com/tributarydb/tributary/exec/internal/ddl/roles"
	"github.com/tributarydb/tributary/exec/internal/subscription/publisher"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/txn"
)

// Execute runs a statement within the command.
type Execute func(command.Session, parser.Statement) (string, error)

func requireSuperuser(c *command.Command, action string) error {
	if c.Names().IsSuperuser() {
		return nil
	}
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s subscription", action).WithDetail("Only a superuser may.")
}

func dial(c *command.Command, s *catalog.Subscription) (fdw.Link, error) {
	return publisher.Dial(c.Context(), c.Wrapper(fdw.ShardWrapper), c.Catalog(), s)
}

func claim(c *command.Command, name string) error {
	_, err := c.ClaimOr(c.Names().Database, catalog.ClassSubscription, name, false, pgerr.New(pgerr.DuplicateObject, `subscription "%s" already exists`, name))
	return err
}

// paused keeps a subscription's worker stopped during some work, and until the transaction ends.
func paused(c *command.Command, s *catalog.Subscription, work func() error) error {
	resume := c.Subscriptions().Pause(s.OID)
	c.Txn().OnRollback(resume)
	defer c.Txn().OnCommit(resume) // after the catalog's own action
	return work()
}

func lock(c *command.Command, action, name string) (*catalog.Subscription, error) {
	if err := requireSuperuser(c, action); err != nil {
		return nil, err
	}
	return command.LockNamed[*catalog.Subscription](c, c.Names().Database, name, txn.AccessExclusive,
		pgerr.New(pgerr.UndefinedObject, `subscription "%s" does not exist`, name))
}

// check refuses a definition that no worker could follow.
func check(c *command.Command, s *catalog.Subscription) error {
	for i, name := range s.Publications {
		if slices.Contains(s.Publications[:i], name) {
			return pgerr.New(pgerr.DuplicateObject, `publication name "%s" used more than once`, name)
		}
	}
	if len(s.Publications) == 0 {
		return pgerr.New(pgerr.InvalidObjectDefinition, "cannot drop all the publications from a subscription")
	} else if s.Enabled && s.Slot == "" {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "an enabled subscription must have a slot name")
	}
	_, err := publisher.Endpoint(c.Wrapper(fdw.ShardWrapper), s, c.Names().User)
	return err
}

// Create runs CREATE SUBSCRIPTION.
func Create(c *command.Command, stmt *pg.CreateSubscriptionStmt, execute Execute) error {
	s := &catalog.Subscription{Header: c.NewHeader(c.Database(), stmt.Subname), Connection: stmt.Conninfo, Publications: syntax.Strings(stmt.Publication), Slot: stmt.Subname}
	on, err := readOptions(s, stmt.Options, true, "connect", "enabled", "create_slot", "copy_data", "create_tables")
	if err != nil {
		return err
	}
	connect := on.or("connect", true)
	for _, name := range []string{"enabled", "create_slot", "copy_data", "create_tables"} {
		if !connect && on.or(name, false) {
			return pgerr.Syntax("connect = false and %s = true are mutually exclusive options", name)
		}
	}
	createSlot := on.or("create_slot", connect)
	if s.Enabled = on.or("enabled", connect); s.Slot == "" && (s.Enabled || createSlot) {
		return pgerr.Syntax("subscription with slot_name = NONE must also set enabled = false and create_slot = false")
	} else if createSlot {
		err = c.RefuseInBlock("CREATE SUBSCRIPTION ... WITH (create_slot = true)")
	}
	if err := cmp.Or(err, requireSuperuser(c, "create"), check(c, s)); err != nil {
		return err
	} else if err := claim(c, s.Name); err != nil {
		return err
	}
	return paused(c, s, func() (err error) {
		if connect {
			err = subscribe(c, s, on, createSlot, execute)
		} else {
			c.Notice(pgerr.New(pgerr.Warning, "subscription was created, but is not connected").WithSeverity(pgerr.SeverityWarning).
				WithHint("To initiate replication, you must manually create the replication slot, enable the subscription, and refresh the subscription."))
		}
		c.Put(s)
		c.Put(&catalog.Origin{Header: c.NewHeader(s, catalog.OriginName)})
		return err
	})
}

// subscribe finds the tables of a new subscription. Its slot comes last, and goes again if the transaction does not commit.
func subscribe(c *command.Command, s *catalog.Subscription, on switches, createSlot bool, execute Execute) error {
	link, err := dial(c, s)
	if err != nil {
		return err
	}
	defer link.Close()
	if err := refresh(c, link, s, on, execute); err != nil || !createSlot {
		return err
	} else if err := link.CreateSlot(c.Context(), s.Slot); err != nil {
		return err
	}
	wrapper, version := c.Wrapper(fdw.ShardWrapper), c.Catalog()
	c.Txn().OnRollback(func() {
		const patience = 10 * time.Second
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		if link, err := publisher.Dial(ctx, wrapper, version, s); err == nil {
			_, _ = link.DropSlot(ctx, s.Slot) // the client has its error, and another try will name the slot
			link.Close()
		}
	})
	c.Notice(pgerr.Notice(`created replication slot "%s" on publisher`, s.Slot))
	return nil
}

// Alter runs ALTER SUBSCRIPTION.
func Alter(c *command.Command, stmt *pg.AlterSubscriptionStmt, execute Execute) error {
	old, err := lock(c, "alter", stmt.Subname)
	if err != nil {
		return err
	}
	s := new(*old)
	on, err := change(s, stmt)
	if err := cmp.Or(err, check(c, s)); err != nil {
		return err
	}
	return paused(c, s, func() error {
		if on.or("refresh", false) {
			link, err := dial(c, s)
			if err != nil {
				return err
			}
			defer link.Close()
			if err := refresh(c, link, s, on, execute); err != nil {
				return err
			}
		}
		c.Put(s)
		return nil
	})
}

// change edits a definition. Its switches say whether the tables are to be refreshed, and how.
func change(s *catalog.Subscription, stmt *pg.AlterSubscriptionStmt) (on switches, err error) {
	named := syntax.Strings(stmt.Publication)
	switch stmt.Kind {
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_OPTIONS:
		return readOptions(s, stmt.Options, true)
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_CONNECTION:
		s.Connection = stmt.Conninfo
		return nil, nil
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_ENABLED:
		on, err = readOptions(s, stmt.Options, false, "enabled")
		s.Enabled = on["enabled"]
		return nil, err
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_SKIP:
		return nil, readSkip(s, stmt.Options)
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_SET_PUBLICATION:
		s.Publications = named
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_ADD_PUBLICATION:
		s.Publications = slices.Concat(s.Publications, named)
	case pg.AlterSubscriptionType_ALTER_SUBSCRIPTION_DROP_PUBLICATION:
		if name := command.First(named, func(name string) bool { return !slices.Contains(s.Publications, name) }); name != "" {
			return nil, pgerr.New(pgerr.InvalidObjectDefinition, `publication "%s" is not in subscription "%s"`, name, s.Name)
		}
		s.Publications = slices.DeleteFunc(slices.Clone(s.Publications), func(name string) bool { return slices.Contains(named, name) })
	}
	if on, err = readOptions(s, stmt.Options, false, "refresh", "copy_data", "create_tables"); err == nil {
		on["refresh"] = on.or("refresh", true)
	}
	return on, err
}

// Rename runs ALTER SUBSCRIPTION RENAME.
func Rename(c *command.Command, from, to string) error {
	return edit(c, from, claim(c, to), func(s *catalog.Subscription) { s.Name = to })
}

// ChangeOwner runs ALTER SUBSCRIPTION OWNER TO.
func ChangeOwner(c *command.Command, name string, spec *pg.RoleSpec) error {
	role, err := roles.Pin(c, spec)
	if err == nil && !role.Superuser {
		err = pgerr.Unsupported("a subscription whose owner is not a superuser")
	}
	return edit(c, name, err, func(s *catalog.Subscription) { s.Owner = role.OID })
}

func edit(c *command.Command, name string, refusal error, change func(*catalog.Subscription)) error {
	s, err := lock(c, "alter", name)
	if err := cmp.Or(err, refusal); err != nil {
		return err
	}
	return paused(c, s, func() error { command.Edit(c, s, change); return nil })
}

// Drop runs DROP SUBSCRIPTION.
func Drop(c *command.Command, stmt *pg.DropSubscriptionStmt) error {
	s, err := lock(c, "drop", stmt.Subname)
	if err != nil {
		return c.SkipIf(stmt.MissingOk && pgerr.Is(err, pgerr.UndefinedObject), pgerr.From(err))
	} else if s.Slot != "" {
		if err := c.RefuseInBlock("DROP SUBSCRIPTION"); err != nil {
			return err
		}
	}
	return paused(c, s, func() error {
		if err := drop.Cascade(c.Session, s.OID); err != nil || s.Slot == "" {
			return err
		}
		link, err := dial(c, s)
		if err != nil {
			return pgerr.From(err).WithHint("Use ALTER SUBSCRIPTION ... DISABLE to disable the subscription, " +
				"and then use ALTER SUBSCRIPTION ... SET (slot_name = NONE) to disassociate it from the slot.")
		}
		defer link.Close()
		dropped, err := link.DropSlot(c.Context(), s.Slot)
		if dropped {
			c.Notice(pgerr.Notice(`dropped replication slot "%s" on publisher`, s.Slot))
		}
		return err
	})
}
