package monitor

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/catalogs"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

func init() {
	syscat.DefineLive(12073, "pg_locks", lockRows)
	syscat.DefineLive(12077, "pg_cursors", cursorRows)
	syscat.DefineLive(12090, "pg_prepared_xacts", preparedXactRows)
	syscat.DefineLive(12095, "pg_prepared_statements", statementRows)
	syscat.DefineLive(12104, "pg_settings", settingRows)
	syscat.DefineRowsFunction("pg_show_all_settings", 12104)
	syscat.DefineLive(12222, "pg_stat_activity", activityRows)
}

type activityRow struct {
	Datid                                            types.OID
	Datname                                          column.Name
	Pid                                              int32
	LeaderPid                                        *int32
	Usesysid                                         types.OID
	Usename                                          column.Name
	ApplicationName                                  string
	ClientAddr                                       column.Inet
	ClientHostname                                   column.Optional
	ClientPort                                       *int32
	BackendStart, XactStart, QueryStart, StateChange *column.Timestamptz
	WaitEventType, WaitEvent                         func(syscat.Session) column.Optional
	State                                            column.Optional
	BackendXid, BackendXmin                          *column.XID
	QueryID                                          *int64
	Query, BackendType                               string
}

func activityRows(s *syscat.Snapshot, session syscat.Session) []activityRow {
	locks, remote := session.LockStates(), sync.OnceValue(func() []*fdw.Process { return remoteProcesses(session) })
	return syscat.Convert(session.Backends(), func(b syscat.Backend) activityRow {
		row := activityRow{
			Datid: b.Database, Datname: s.NameOf(b.Database), Pid: b.PID, Usesysid: b.User, Usename: s.NameOf(b.User),
			ApplicationName: b.Application, ClientAddr: hostOf(b.Client), ClientPort: syscat.OrNull(int32(b.Client.Port())),
			BackendStart: syscat.OrNull(column.Timestamptz(b.Start)), XactStart: syscat.OrNull(column.Timestamptz(b.TransactionStart)),
			QueryStart: syscat.OrNull(column.Timestamptz(b.QueryStart)), StateChange: syscat.OrNull(column.Timestamptz(b.QueryStart)),
			State: column.Optional(b.State), Query: b.Query, BackendType: "client backend",
		}
		if !syscat.MayWatch(session, b) {
			return activityRow{
				Datid: row.Datid, Datname: row.Datname, Pid: row.Pid, Usesysid: row.Usesysid, Usename: row.Usename,
				ApplicationName: row.ApplicationName, Query: "<insufficient privilege>",
			}
		}
		wait := sync.OnceValues(func() (_, _ column.Optional) { return waitOf(s, session, b, locks, remote) })
		row.WaitEventType = func(syscat.Session) column.Optional { kind, _ := wait(); return kind }
		row.WaitEvent = func(syscat.Session) column.Optional { _, event := wait(); return event }
		return row
	})
}

// waitOf returns the type and the name of a connection's wait event, or neither. remote may ask other servers.
func waitOf(s *syscat.Snapshot, session syscat.Session, b syscat.Backend, locks []txn.LockState, remote func() []*fdw.Process) (_, _ column.Optional) {
	switch awaited := slices.IndexFunc(locks, func(l txn.LockState) bool { return l.PID == b.PID && !l.Granted }); {
	case b.State != "active":
		return "Client", "ClientRead"
	case awaited >= 0:
		return "Lock", column.Optional(lockRowOf(s, locks[awaited]).Locktype)
	case len(session.Txn().Manager().Blockers(b.Owner)) > 0:
		return "Lock", "transactionid"
	}
	if i := slices.IndexFunc(remote(), func(p *fdw.Process) bool { return p.Client == b.PID }); i >= 0 {
		return column.Optional(remote()[i].EventType), column.Optional(remote()[i].Event)
	}
	return "", ""
}

type lockRow struct {
	Locktype           string
	Database, Relation *types.OID
	Page               *int32
	Tuple              *int16
	Virtualxid         column.Optional
	Transactionid      *column.XID
	Classid, Objid     *types.OID
	Objsubid           *int16
	Virtualtransaction column.Optional
	Pid                *int32
	Mode               string
	Granted, Fastpath  bool
	Waitstart          *column.Timestamptz
}

var lockModes = strings.Fields("- AccessShare RowShare RowExclusive ShareUpdateExclusive Share ShareRowExclusive Exclusive AccessExclusive")

// TransactionTag names a lock that a transaction holds only so that another can wait for its end. No name has its scope.
func TransactionTag(number uint64) txn.Tag {
	return txn.Tag{Space: txn.SpaceName, Major: math.MaxUint64, Minor: number}
}

func lockRows(s *syscat.Snapshot, session syscat.Session) []lockRow {
	rows := slices.DeleteFunc(syscat.RowsOf(s, session.LockStates(), lockRowOf), func(row lockRow) bool { return row.Locktype == "" })
	for id, pid := range session.Txn().Manager().RunningIDs() { // as in PostgreSQL, each is shown as a lock on itself
		rows = append(rows, lockRow{Locktype: "transactionid", Transactionid: new(column.XID(id)), Pid: syscat.OrNull(max(pid, 0)), Mode: "ExclusiveLock", Granted: true})
	}
	for pid, id := range session.Txn().Manager().AwaitedIDs() {
		rows = append(rows, lockRow{Locktype: "transactionid", Transactionid: new(column.XID(id)), Pid: &pid, Mode: "ShareLock"})
	}
	rows = append(rows, remoteLockRows(s, session)...)
	for i, row := range rows {
		if row.Pid != nil { // a connection has one transaction at a time
			rows[i].Virtualtransaction = column.Optional(fmt.Sprint(*row.Pid, "/1"))
		}
	}
	return rows
}

// lockRowOf has no type for the locks that PostgreSQL has nothing like, such as those on names, unless they are awaited.
func lockRowOf(s *syscat.Snapshot, l txn.LockState) lockRow {
	row := lockRow{Pid: syscat.OrNull(max(l.PID, 0)), Mode: lockModes[l.Mode] + "Lock", Granted: l.Granted}
	id := types.OID(l.Tag.Major)
	switch object := s.Object(id); {
	case l.Tag.Space == txn.SpaceAdvisory || l.Tag.Space == txn.SpaceAdvisoryPair:
		row.Locktype, row.Database, row.Classid, row.Objid = "advisory", &id, new(types.OID(l.Tag.Minor>>32)), new(types.OID(l.Tag.Minor))
		row.Objsubid = new(int16(1 + l.Tag.Space - txn.SpaceAdvisory))
	case l.Tag == TransactionTag(l.Tag.Minor):
		row.Locktype = "virtualxid"
	case l.Tag.Space == txn.SpaceRow:
		row.Locktype = "tuple"
	case l.Tag.Space != txn.SpaceObject || object != nil && object.Class() == catalog.ClassDatabase:
		if !l.Granted {
			row.Locktype = "object"
		}
	case object == nil || catalogs.IsRelation(object):
		row.Locktype, row.Relation, row.Database = "relation", &id, &s.Database
		if object != nil && !object.Head().BuiltIn() {
			row.Database = &s.Object(object.Head().Scope).Head().Scope
		}
	default:
		row.Locktype, row.Classid, row.Objid, row.Objsubid = "object", new(catalogs.CatalogOf(object)), &id, new(int16)
	}
	return row
}

type cursorRow struct {
	Name, Statement                    string
	IsHoldable, IsBinary, IsScrollable bool
	CreationTime                       column.Timestamptz
}

func cursorRows(_ *syscat.Snapshot, session syscat.Session) []cursorRow {
	return syscat.Convert(session.Cursors(), func(c syscat.Cursor) cursorRow {
		return cursorRow{c.Name, c.Text, c.Hold, false, c.Scroll, column.Timestamptz(c.Created)}
	})
}

type preparedXactRow struct {
	Transaction     column.XID
	Gid             string
	Prepared        column.Timestamptz
	Owner, Database column.Name
}

func preparedXactRows(s *syscat.Snapshot, session syscat.Session) []preparedXactRow {
	return syscat.Convert(session.PreparedXacts(), func(p syscat.PreparedXact) preparedXactRow {
		return preparedXactRow{column.XID(p.Number), p.GID, column.Timestamptz(p.Prepared), s.NameOf(p.Owner), s.NameOf(p.Database)}
	})
}

type statementRow struct {
	Name, Statement             string
	PrepareTime                 column.Timestamptz
	ParameterTypes, ResultTypes []column.Regtype
	FromSQL                     bool
	GenericPlans, CustomPlans   *int64
}

func statementRows(_ *syscat.Snapshot, session syscat.Session) []statementRow {
	named := func(t types.Type) column.Regtype { return column.Regtype(t.ID()) }
	return syscat.Convert(session.PreparedStatements(), func(p syscat.PreparedStatement) statementRow {
		return statementRow{
			Name: p.Name, Statement: p.Text, PrepareTime: column.Timestamptz(p.Prepared), FromSQL: p.FromSQL,
			ParameterTypes: append([]column.Regtype{}, syscat.Convert(p.Params, named)...), ResultTypes: syscat.Convert(p.Results, named),
		}
	})
}

type settingRow struct {
	Name, Setting            string
	Unit, Category           column.Optional
	ShortDesc                string
	ExtraDesc                column.Optional
	Context, Vartype, Source string
	MinVal, MaxVal           column.Optional
	Enumvals                 []string
	BootVal, ResetVal        string
	Sourcefile               column.Optional
	Sourceline               *int32
	PendingRestart           bool
}

var settingContexts = map[settings.Scope]string{
	settings.PerSession:   "user",
	settings.FixedAtStart: "postmaster",
	settings.ReadOnly:     "internal",
}

func settingRows(s *syscat.Snapshot, session syscat.Session) []settingRow {
	current, reset, server := session.SettingValues()
	return syscat.Convert(current.Visible(func(extension string) bool { return catalogs.Installed(s, extension) != nil }), func(d *settings.Definition) settingRow {
		row := settingRow{
			Name: d.Name, Setting: d.InUnits(current), Unit: column.Optional(d.Unit), ShortDesc: d.Description, Context: settingContexts[d.Scope],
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
