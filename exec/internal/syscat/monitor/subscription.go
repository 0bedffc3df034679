package monitor

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.DefineLive(6100, "pg_subscription", subscriptionRows)
	syscat.DefineLive(6102, "pg_subscription_rel", subscribedTableRows)
	syscat.DefineLive(12244, "pg_stat_subscription", subscriptionStatusRows)
	syscat.DefineLive(12340, "pg_stat_subscription_stats", subscriptionErrorRows)
	syscat.DefineFunction("refresh_subscription_sequences(text) int8 volatile", func(c syscat.Call) (vector.Value, error) {
		count, err := c.Live().RefreshSequences(c.Args[0].Text())
		return vector.IntValue(count), err
	})
}

func subscriptionsIn(s *syscat.Snapshot) (all []*catalog.Subscription) {
	for _, database := range catalog.Referrers[*catalog.Database](s.Catalog, 0) {
		all = append(all, catalog.Referrers[*catalog.Subscription](s.Catalog, database.OID)...)
	}
	return all
}

type subscriptionRow struct {
	Oid, Subdbid                                        types.OID
	Subskiplsn                                          string
	Subname                                             column.Name
	Subowner                                            types.OID
	Subenabled, Subbinary                               bool
	Substream, Subtwophasestate                         column.Char
	Subdisableonerr, Subpasswordrequired, Subrunasowner bool
	Subconninfo                                         column.Optional
	Subslotname                                         *column.Name
	Subsynccommit                                       string
	Subpublications                                     []string
	Suborigin                                           string
}

// subscriptionRows shows a connection string, which may have a password, only to a superuser.
func subscriptionRows(s *syscat.Snapshot, session syscat.Session) []subscriptionRow {
	return syscat.Convert(subscriptionsIn(s), func(sub *catalog.Subscription) subscriptionRow {
		row := subscriptionRow{
			Oid: sub.OID, Subdbid: sub.Scope, Subskiplsn: fdw.LSN(sub.Skip).String(), Subname: column.Name(sub.Name), Subowner: sub.Owner, Subenabled: sub.Enabled,
			Substream: 'f', Subtwophasestate: 'd', Subdisableonerr: sub.DisableOnError, Subpasswordrequired: !sub.PasswordOptional,
			Subslotname: syscat.OrNull(column.Name(sub.Slot)), Subsynccommit: cmp.Or(sub.SynchronousCommit, "off"), Subpublications: sub.Publications, Suborigin: "any",
		}
		if sub.OwnChangesOnly {
			row.Suborigin = "none"
		}
		if session.Names().IsSuperuser() {
			row.Subconninfo = column.Optional(sub.Connection)
		}
		return row
	})
}

type subscribedTableRow struct {
	Srsubid, Srrelid types.OID
	Srsubstate       column.Char
	Srsublsn         column.Optional
}

func subscribedTableRows(s *syscat.Snapshot, session syscat.Session) (rows []subscribedTableRow) {
	for _, sub := range catalog.Referrers[*catalog.Subscription](s.Catalog, s.Database) {
		status := session.Subscriptions().Status(sub.OID)
		for _, table := range sub.Tables {
			row := subscribedTableRow{Srsubid: sub.OID, Srrelid: table.Table, Srsubstate: 'i'}
			if status.HasCopied(table) {
				row.Srsubstate = 'r'
			} else if status.Copying == table.Table {
				row.Srsubstate = 'd'
			}
			if s.Object(table.Table) != nil {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

type subscriptionStatusRow struct {
	Subid                               types.OID
	Subname                             column.Name
	Pid, LeaderPid                      *int32
	Relid                               *types.OID
	ReceivedLsn                         column.Optional
	LastMsgSendTime, LastMsgReceiptTime *column.Timestamptz
	LatestEndLsn                        column.Optional
	LatestEndTime                       *column.Timestamptz
	// These are our own.
	Lag       *column.Interval
	LastError column.Optional
}

func lsnOrNull(position fdw.LSN) column.Optional {
	if position == 0 {
		return ""
	}
	return column.Optional(position.String())
}

func timeOrNull(t time.Time) *column.Timestamptz {
	if t.IsZero() {
		return nil
	}
	return new(column.Timestamptz(datetime.FromTime(t)))
}

func subscriptionStatusRows(s *syscat.Snapshot, session syscat.Session) []subscriptionStatusRow {
	return syscat.Convert(subscriptionsIn(s), func(sub *catalog.Subscription) subscriptionStatusRow {
		status := session.Subscriptions().Status(sub.OID)
		row := subscriptionStatusRow{
			Subid: sub.OID, Subname: column.Name(sub.Name), Pid: syscat.OrNull(status.PID), Relid: syscat.OrNull(status.Copying),
			ReceivedLsn: lsnOrNull(status.Received), LastMsgSendTime: timeOrNull(status.Sent), LastMsgReceiptTime: timeOrNull(status.Heard),
			LatestEndLsn: lsnOrNull(fdw.LSN(status.Origin.Position)), LatestEndTime: timeOrNull(status.Stored),
		}
		if lag, known := status.Lag(); known {
			row.Lag = new(column.Interval(datetime.Interval{Micros: lag.Microseconds()}.AppendBinary(nil)))
		}
		if e := status.Failure; e != nil && session.Names().IsSuperuser() { // it may quote a row
			row.LastError = column.Optional(strings.Join(slices.DeleteFunc([]string{e.Message, e.Detail, e.Hint, e.Where}, func(part string) bool { return part == "" }), "\n"))
		}
		return row
	})
}

type subscriptionErrorRow struct {
	Subid                           types.OID
	Subname                         column.Name
	ApplyErrorCount, SyncErrorCount int64
	StatsReset                      *column.Timestamptz
}

func subscriptionErrorRows(s *syscat.Snapshot, session syscat.Session) []subscriptionErrorRow {
	return syscat.Convert(subscriptionsIn(s), func(sub *catalog.Subscription) subscriptionErrorRow {
		status := session.Subscriptions().Status(sub.OID)
		return subscriptionErrorRow{Subid: sub.OID, Subname: column.Name(sub.Name), ApplyErrorCount: status.ApplyErrors, SyncErrorCount: status.CopyErrors}
	})
}
