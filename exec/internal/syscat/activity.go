package syscat

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

func init() {
	defineLive(12073, "pg_locks", lockRows)
	defineLive(12077, "pg_cursors", cursorRows)
	defineLive(12090, "pg_prepared_xacts", preparedXactRows)
	defineLive(12095, "pg_prepared_statements", statementRows)
	defineLive(12104, "pg_settings", settingRows)
	rowsFunction("pg_show_all_settings", 12104)
	defineLive(12222, "pg_stat_activity", activityRows)
}

type activityRow struct {
	Datid                                            oid
	Datname                                          name
	Pid                                              int32
	LeaderPid                                        *int32
	Usesysid                                         oid
	Usename                                          name
	ApplicationName                                  string
	ClientAddr                                       inet
	ClientHostname                                   optional
	ClientPort                                       *int32
	BackendStart, XactStart, QueryStart, StateChange *timestamptz
	WaitEventType, WaitEvent                         func(Session) optional
	State                                            optional
	BackendXid, BackendXmin                          *xid
	QueryID                                          *int64
	Query, BackendType                               string
}

func (s *snapshot) nameOf(id oid) name {
	if object := s.Object(id); object != nil {
		return name(object.Head().Name)
	}
	return ""
}

func activityRows(s *snapshot, session Session) []activityRow {
	locks, remote := session.LockStates(), sync.OnceValue(func() []*fdw.Process { return remoteProcesses(session) })
	return convert(session.Backends(), func(b Backend) activityRow {
		row := activityRow{
			Datid: b.Database, Datname: s.nameOf(b.Database), Pid: b.PID, Usesysid: b.User, Usename: s.nameOf(b.User),
			ApplicationName: b.Application, ClientAddr: hostOf(b.Client), ClientPort: orNull(int32(b.Client.Port())),
			BackendStart: orNull(timestamptz(b.Start)), XactStart: orNull(timestamptz(b.TransactionStart)),
			QueryStart: orNull(timestamptz(b.QueryStart)), StateChange: orNull(timestamptz(b.QueryStart)),
			State: optional(b.State), Query: b.Query, BackendType: "client backend",
		}
		if !mayWatch(session, b) {
			return activityRow{
				Datid: row.Datid, Datname: row.Datname, Pid: row.Pid, Usesysid: row.Usesysid, Usename: row.Usename,
				ApplicationName: row.ApplicationName, Query: "<insufficient privilege>",
			}
		}
		wait := sync.OnceValues(func() (_, _ optional) { return s.waitOf(session, b, locks, remote) })
		row.WaitEventType = func(Session) optional { kind, _ := wait(); return kind }
		row.WaitEvent = func(Session) optional { _, event := wait(); return event }
		return row
	})
}

// waitOf returns the type and the name of a connection's wait event, or neither. remote may ask other servers.
func (s *snapshot) waitOf(session Session, b Backend, locks []txn.LockState, remote func() []*fdw.Process) (_, _ optional) {
	switch awaited := slices.IndexFunc(locks, func(l txn.LockState) bool { return l.PID == b.PID && !l.Granted }); {
	case b.State != "active":
		return "Client", "ClientRead"
	case awaited >= 0:
		return "Lock", optional(s.lockRow(locks[awaited]).Locktype)
	case len(session.Txn().Manager().Blockers(b.Owner)) > 0:
		return "Lock", "transactionid"
	}
	if i := slices.IndexFunc(remote(), func(p *fdw.Process) bool { return p.Client == b.PID }); i >= 0 {
		return optional(remote()[i].EventType), optional(remote()[i].Event)
	}
	return "", ""
}

type lockRow struct {
	Locktype           string
	Database, Relation *oid
	Page               *int32
	Tuple              *int16
	Virtualxid         optional
	Transactionid      *xid
	Classid, Objid     *oid
	Objsubid           *int16
	Virtualtransaction optional
	Pid                *int32
	Mode               string
	Granted, Fastpath  bool
	Waitstart          *timestamptz
}

var lockModes = strings.Fields("- AccessShare RowShare RowExclusive ShareUpdateExclusive Share ShareRowExclusive Exclusive AccessExclusive")

// TransactionTag names a lock that a transaction holds only so that another can wait for its end. No name has its scope.
func TransactionTag(number uint64) txn.Tag {
	return txn.Tag{Space: txn.SpaceName, Major: math.MaxUint64, Minor: number}
}

func lockRows(s *snapshot, session Session) []lockRow {
	rows := slices.DeleteFunc(convert(session.LockStates(), s.lockRow), func(row lockRow) bool { return row.Locktype == "" })
	for id, pid := range session.Txn().Manager().RunningIDs() { // as in PostgreSQL, each is shown as a lock on itself
		rows = append(rows, lockRow{Locktype: "transactionid", Transactionid: new(xid(id)), Pid: orNull(max(pid, 0)), Mode: "ExclusiveLock", Granted: true})
	}
	for pid, id := range session.Txn().Manager().AwaitedIDs() {
		rows = append(rows, lockRow{Locktype: "transactionid", Transactionid: new(xid(id)), Pid: &pid, Mode: "ShareLock"})
	}
	rows = append(rows, remoteLockRows(s, session)...)
	for i, row := range rows {
		if row.Pid != nil { // a connection has one transaction at a time
			rows[i].Virtualtransaction = optional(fmt.Sprint(*row.Pid, "/1"))
		}
	}
	return rows
}

// lockRow has no type for the locks that PostgreSQL has nothing like, such as those on names, unless they are awaited.
func (s *snapshot) lockRow(l txn.LockState) lockRow {
	row := lockRow{Pid: orNull(max(l.PID, 0)), Mode: lockModes[l.Mode] + "Lock", Granted: l.Granted}
	id := oid(l.Tag.Major)
	switch object := s.Object(id); {
	case l.Tag.Space == txn.SpaceAdvisory || l.Tag.Space == txn.SpaceAdvisoryPair:
		row.Locktype, row.Database, row.Classid, row.Objid = "advisory", &id, new(oid(l.Tag.Minor>>32)), new(oid(l.Tag.Minor))
		row.Objsubid = new(int16(1 + l.Tag.Space - txn.SpaceAdvisory))
	case l.Tag == TransactionTag(l.Tag.Minor):
		row.Locktype = "virtualxid"
	case l.Tag.Space == txn.SpaceRow:
		row.Locktype = "tuple"
	case l.Tag.Space != txn.SpaceObject || object != nil && object.Class() == catalog.ClassDatabase:
		if !l.Granted {
			row.Locktype = "object"
		}
	case object == nil || isRelation(object):
		row.Locktype, row.Relation, row.Database = "relation", &id, &s.database
		if object != nil && !object.Head().BuiltIn() {
			row.Database = &s.Object(object.Head().Scope).Head().Scope
		}
	default:
		row.Locktype, row.Classid, row.Objid, row.Objsubid = "object", new(addressOf(object).class), &id, new(int16)
	}
	return row
}

type cursorRow struct {
	Name, Statement                    string
	IsHoldable, IsBinary, IsScrollable bool
	CreationTime                       timestamptz
}

func cursorRows(_ *snapshot, session Session) []cursorRow {
	return convert(session.Cursors(), func(c Cursor) cursorRow {
		return cursorRow{c.Name, c.Text, c.Hold, false, c.Scroll, timestamptz(c.Created)}
	})
}

type preparedXactRow struct {
	Transaction     xid
	Gid             string
	Prepared        timestamptz
	Owner, Database name
}

func preparedXactRows(s *snapshot, session Session) []preparedXactRow {
	return convert(session.PreparedXacts(), func(p PreparedXact) preparedXactRow {
		return preparedXactRow{xid(p.Number), p.GID, timestamptz(p.Prepared), s.nameOf(p.Owner), s.nameOf(p.Database)}
	})
}

type statementRow struct {
	Name, Statement             string
	PrepareTime                 timestamptz
	ParameterTypes, ResultTypes []regtype
	FromSQL                     bool
	GenericPlans, CustomPlans   *int64
}

func statementRows(_ *snapshot, session Session) []statementRow {
	named := func(t types.Type) regtype { return regtype(t.ID()) }
	return convert(session.PreparedStatements(), func(p PreparedStatement) statementRow {
		return statementRow{
			Name: p.Name, Statement: p.Text, PrepareTime: timestamptz(p.Prepared), FromSQL: p.FromSQL,
			ParameterTypes: append([]regtype{}, convert(p.Params, named)...), ResultTypes: convert(p.Results, named),
		}
	})
}

type settingRow struct {
	Name, Setting            string
	Unit, Category           optional
	ShortDesc                string
	ExtraDesc                optional
	Context, Vartype, Source string
	MinVal, MaxVal           optional
	Enumvals                 []string
	BootVal, ResetVal        string
	Sourcefile               optional
	Sourceline               *int32
	PendingRestart           bool
}

var settingContexts = map[settings.Scope]string{
	settings.PerSession:   "user",
	settings.FixedAtStart: "postmaster",
	settings.ReadOnly:     "internal",
}

func settingRows(s *snapshot, session Session) []settingRow {
	current, reset, server := session.SettingValues()
	return convert(current.Visible(func(extension string) bool { return s.installed(extension) != nil }), func(d *settings.Definition) settingRow {
		row := settingRow{
			Name: d.Name, Setting: d.InUnits(current), Unit: optional(d.Unit), ShortDesc: d.Description, Context: settingContexts[d.Scope],
			Vartype: d.Type, Source: "default", BootVal: d.InUnits(settings.Defaults()), ResetVal: d.InUnits(reset),
		}
		if d.Privileged && d.Scope == settings.PerSession {
			row.Context = "superuser"
		}
		switch {
		case row.Setting != row.ResetVal:
			row.Source = "session"
		case row.Setting != d.InUnits(server):
			row.Source = "client"
		case row.Setting != row.BootVal:
			row.Source = "command line"
		}
		return row
	})
}
