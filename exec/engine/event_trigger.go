package engine

import (
	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// runUtility runs a statement that has no plan of its own, and its event triggers. It leaves its tag and any rows in the portal.
func (s *Session) runUtility(p *portals.Portal) error {
	if tag := ddl.EventTag(p.Statement.Node); tag != "" {
		if triggers := s.Names().EventTriggers(s.database.OID, tag, s.values.Replica()); len(triggers) > 0 {
			if err := s.RefuseIfReadOnly(tag); err != nil {
				return err
			}
			return s.ddlEvents.Run(s, triggers, tag, p.Statement.Node, func() error { return s.dispatchUtility(p) })
		}
	}
	return s.dispatchUtility(p)
}

// FireEvent implements ddlevents.Session.
func (s *Session) FireEvent(function types.OID, event *routine.Event) error {
	_, err := s.invoke(function, routine.Shape{Returns: types.Void}, routine.Call{Event: event}, false)
	return err
}

// Event implements routine.Session.
func (s *Session) Event() *routine.Event { return s.ddlEvents.Event() }

// NoteDrop implements ddl.Session.
func (s *Session) NoteDrop(oid types.OID, column catalog.ColumnID, named, cascaded bool) {
	s.ddlEvents.NoteDrop(s.Names(), oid, column, named, cascaded)
}
