package syscat

import (
	"crypto/tls"
	"net/netip"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	defineLive(12249, "pg_stat_ssl", sslRows)
	for side, end := range map[string]func(Backend) netip.AddrPort{
		"client": func(b Backend) netip.AddrPort { return b.Client }, "server": func(b Backend) netip.AddrPort { return b.Server },
	} {
		sessionFunction("inet_"+side+"_addr() inet", func(s Session, _ call) vector.Value {
			host := hostOf(end(ownBackend(s)))
			return vector.Value{Bytes: []byte(host), Null: host == ""}
		})
		sessionFunction("inet_"+side+"_port() int4", func(s Session, _ call) vector.Value {
			port := end(ownBackend(s)).Port()
			return vector.Value{Word: int64(port), Null: port == 0}
		})
	}
	sessionFunction("current_query() text volatile", func(s Session, _ call) vector.Value { return vector.StringValue(ownBackend(s).Query) })
	sessionFunction("pg_postmaster_start_time() timestamptz", func(s Session, _ call) vector.Value {
		started, _ := s.ServerTimes()
		return vector.IntValue(started)
	})
	sessionFunction("pg_conf_load_time() timestamptz", func(s Session, _ call) vector.Value {
		_, loaded := s.ServerTimes()
		return vector.IntValue(loaded)
	})
	sessionFunction("pg_stat_get_db_numbackends(oid) int4", func(s Session, c call) vector.Value {
		return vector.IntValue(int64(len(slices.DeleteFunc(s.Backends(), func(b Backend) bool { return b.Database != c.oid(0) }))))
	})
}

// sessionFunction is for a function that needs the connection itself, and so never runs in a worker.
func sessionFunction(signature string, body func(Session, call) vector.Value) {
	declare(signature, func(f *builtin.Function) {
		f.SessionOnly = true
		f.Impl = builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			c := newCall(site, args)
			return body(c.live(), c), nil
		})
	})
}

func ownBackend(s Session) Backend {
	for _, b := range s.Backends() {
		if b.PID == s.Identity().PID {
			return b
		}
	}
	return Backend{}
}

func hostOf(end netip.AddrPort) inet {
	address := end.Addr().Unmap()
	if !address.IsValid() {
		return ""
	}
	return inet(types.NetworkValue(netip.PrefixFrom(address, address.BitLen())).Bytes)
}

type sslRow struct {
	Pid             int32
	Ssl             bool
	Version, Cipher optional
	Bits            *int32
	ClientDn        optional
	ClientSerial    numeric
	IssuerDn        optional
}

func sslRows(_ *snapshot, session Session) (rows []sslRow) {
	for _, b := range session.Backends() {
		if !b.Client.IsValid() || !mayWatch(session, b) {
			continue
		}
		row := sslRow{Pid: b.PID, Ssl: b.TLSVersion != 0}
		if row.Ssl {
			row.Version = optional(strings.Replace(tls.VersionName(b.TLSVersion), " ", "v", 1))
			row.Cipher, row.Bits = optional(tls.CipherSuiteName(b.CipherSuite)), new(int32(256))
			if strings.Contains(string(row.Cipher), "_128_") {
				*row.Bits = 128
			}
		}
		rows = append(rows, row)
	}
	return rows
}
