package monitor

import (
	"crypto/tls"
	"net/netip"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.DefineLive(12249, "pg_stat_ssl", sslRows)
	for side, end := range map[string]func(syscat.Backend) netip.AddrPort{
		"client": func(b syscat.Backend) netip.AddrPort { return b.Client }, "server": func(b syscat.Backend) netip.AddrPort { return b.Server },
	} {
		sessionFunction("inet_"+side+"_addr() inet", func(s syscat.Session, _ syscat.Call) vector.Value {
			host := hostOf(end(ownBackend(s)))
			return vector.Value{Bytes: []byte(host), Null: host == ""}
		})
		sessionFunction("inet_"+side+"_port() int4", func(s syscat.Session, _ syscat.Call) vector.Value {
			port := end(ownBackend(s)).Port()
			return vector.Value{Word: int64(port), Null: port == 0}
		})
	}
	sessionFunction("current_query() text volatile", func(s syscat.Session, _ syscat.Call) vector.Value { return vector.StringValue(ownBackend(s).Query) })
	sessionFunction("pg_postmaster_start_time() timestamptz", func(s syscat.Session, _ syscat.Call) vector.Value {
		started, _ := s.ServerTimes()
		return vector.IntValue(started)
	})
	sessionFunction("pg_conf_load_time() timestamptz", func(s syscat.Session, _ syscat.Call) vector.Value {
		_, loaded := s.ServerTimes()
		return vector.IntValue(loaded)
	})
	sessionFunction("pg_stat_get_db_numbackends(oid) int4", func(s syscat.Session, c syscat.Call) vector.Value {
		return vector.IntValue(int64(len(slices.DeleteFunc(s.Backends(), func(b syscat.Backend) bool { return b.Database != c.OID(0) }))))
	})
}

// sessionFunction is for a function that needs the connection itself, and so never runs in a worker.
func sessionFunction(signature string, body func(syscat.Session, syscat.Call) vector.Value) {
	syscat.Declare(signature, func(f *builtin.Function) {
		f.SessionOnly = true
		f.Impl = builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			c := syscat.NewCall(site, args)
			return body(c.Live(), c), nil
		})
	})
}

func ownBackend(s syscat.Session) syscat.Backend {
	for _, b := range s.Backends() {
		if b.PID == s.Identity().PID {
			return b
		}
	}
	return syscat.Backend{}
}

func hostOf(end netip.AddrPort) column.Inet {
	address := end.Addr().Unmap()
	if !address.IsValid() {
		return ""
	}
	return column.Inet(types.NetworkValue(netip.PrefixFrom(address, address.BitLen())).Bytes)
}

type sslRow struct {
	Pid             int32
	Ssl             bool
	Version, Cipher column.Optional
	Bits            *int32
	ClientDn        column.Optional
	ClientSerial    column.Numeric
	IssuerDn        column.Optional
}

func sslRows(_ *syscat.Snapshot, session syscat.Session) (rows []sslRow) {
	for _, b := range session.Backends() {
		if !b.Client.IsValid() || !syscat.MayWatch(session, b) {
			continue
		}
		row := sslRow{Pid: b.PID, Ssl: b.TLSVersion != 0}
		if row.Ssl {
			row.Version = column.Optional(strings.Replace(tls.VersionName(b.TLSVersion), " ", "v", 1))
			row.Cipher, row.Bits = column.Optional(tls.CipherSuiteName(b.CipherSuite)), new(int32(256))
			if strings.Contains(string(row.Cipher), "_128_") {
				*row.Bits = 128
			}
		}
		rows = append(rows, row)
	}
	return rows
}
