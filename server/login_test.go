package server_test

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/server"
)

// user is a connection that is checked by what its statements give.
type user struct {
	*pgx.Conn
	t *testing.T
}

func logIn(t *testing.T, url string) user {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return user{conn, t}
}

// gets checks the SQLSTATE of some statements, or else the values of the last.
func (u user) gets(sql, want string) {
	u.t.Helper()
	results, err := u.PgConn().Exec(u.t.Context(), sql).ReadAll()
	var got []string
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		got = []string{failure.Code}
	} else if err == nil {
		for _, row := range results[len(results)-1].Rows {
			got = append(got, string(bytes.Join(row, []byte("|"))))
		}
	}
	if strings.Join(got, " ") != want || err != nil && got == nil {
		u.t.Errorf("%s: got %q (%v), want %q", sql, got, err, want)
	}
}

// writeCertificate makes a self-signed one for loopback, in one file with its key.
func writeCertificate(t *testing.T) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	path := filepath.Join(t.TempDir(), "server.pem")
	content := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)
	if err := errors.Join(err, keyErr, os.WriteFile(path, content, 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTransports(t *testing.T) {
	certificate, sockets := writeCertificate(t), t.TempDir()
	config := server.Config{Dir: t.TempDir(), Password: "first", Settings: map[string]string{
		"ssl_cert_file": certificate, "ssl_key_file": certificate, "unix_socket_directories": sockets,
	}}
	for _, config.Password = range []string{"first", "too late"} {
		db, err := server.Open(config)
		if err != nil {
			t.Fatal(err)
		}
		for _, way := range []string{
			"sslmode=disable", "sslmode=verify-full channel_binding=require sslrootcert=" + certificate,
			"sslmode=require sslnegotiation=direct", "host=" + sockets, "max_protocol_version=3.2",
		} {
			u := logIn(t, fmt.Sprintf("host=127.0.0.1 port=%d user=postgres password=first %s", db.Addr().(*net.TCPAddr).Port, way))
			u.gets("SELECT length('"+strings.Repeat("x", 1<<20)+"'), repeat('y', 300000)", "1048576|"+strings.Repeat("y", 300000))
			u.gets("SELECT pg_sleep(0.06) IS NULL FROM generate_series(1, 2)", "f f")
		}
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestNotifications(t *testing.T) {
	db := openServer(t, nil)
	listener, sender := logIn(t, db.URL("postgres")), logIn(t, db.URL("postgres"))
	hears := func(payloads ...string) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		for _, want := range payloads {
			if n, err := listener.WaitForNotification(ctx); err != nil || n.Payload != want || n.PID != sender.PgConn().PID() {
				t.Fatalf("got %+v (%v), want %q", n, err, want)
			}
		}
	}
	listener.gets("LISTEN jobs; LISTEN other; UNLISTEN other", "")
	listener.gets("BEGIN; LISTEN undone; ROLLBACK; SELECT pg_listening_channels()", "jobs")
	sender.gets("BEGIN; NOTIFY jobs, 'undone'; ROLLBACK; NOTIFY other; NOTIFY undone", "")
	sender.gets("BEGIN; NOTIFY jobs, 'a'; SAVEPOINT s; NOTIFY jobs, 'c'; ROLLBACK TO s; NOTIFY jobs, 'a'; SELECT pg_notify('jobs', 'b'); NOTIFY jobs, 'c'; COMMIT", "")
	hears("a", "b", "c")
	listener.gets("BEGIN", "")
	sender.gets("NOTIFY jobs, 'held'", "")
	sender.gets("SELECT count(pg_notify('jobs', repeat('x', 7000) || n)) FROM generate_series(1, 20000) n", "54000")
	sender.gets("SELECT pg_notify('jobs', repeat('x', 8000))", "22023")
	listener.gets("COMMIT", "")
	hears("held")
	listener.gets("DISCARD ALL", "")
	listener.gets("SELECT pg_listening_channels()", "")
}

func TestWhatOnlySuperusersMayDo(t *testing.T) {
	db := openServer(t, nil)
	admin, file := logIn(t, db.URL("postgres")), filepath.Join(t.TempDir(), "rows")
	admin.gets(`CREATE USER ann; CREATE USER far PASSWORD 'secret'; ALTER ROLE ann SET work_mem = '3MB'; CREATE TABLE t AS SELECT 7 n;
		CREATE EXTENSION postgres_fdw; CREATE SERVER here FOREIGN DATA WRAPPER postgres_fdw; CREATE USER MAPPING FOR PUBLIC SERVER here;
		CREATE FOREIGN TABLE f (n int) SERVER here OPTIONS (table_name 't'); GRANT ALL ON t, f TO PUBLIC; GRANT USAGE ON FOREIGN DATA WRAPPER postgres_fdw TO ann`, "")
	ann := logIn(t, strings.Replace(db.URL("postgres"), "postgres@", "ann@", 1))
	ann.gets("SELECT current_user, current_setting('is_superuser'), current_setting('work_mem')", "ann|off|3MB")
	admin.gets("TABLE f", "7")
	ann.gets("TABLE f", "2F003")
	admin.gets("ALTER USER MAPPING FOR PUBLIC SERVER here OPTIONS (user 'postgres', password 'never asked for')", "")
	ann.gets("TABLE f", "2F003")
	admin.gets("ALTER USER MAPPING FOR PUBLIC SERVER here OPTIONS (SET user 'far', SET password 'secret')", "")
	ann.gets("TABLE f", "7")
	ann.gets("SELECT umoptions IS NULL FROM pg_user_mappings", "t")
	ann.gets("SELECT DISTINCT query FROM pg_stat_activity WHERE usename = 'postgres'", "<insufficient privilege>")
	ann.gets("CREATE SERVER own FOREIGN DATA WRAPPER postgres_fdw", "")
	for _, sql := range []string{
		"TABLE pg_user_mapping", "TABLE pg_authid", "TABLE pg_shadow", "SET ROLE postgres",
		"SET SESSION AUTHORIZATION postgres", "SELECT set_config('role', 'postgres', false)", "ALTER ROLE ann SUPERUSER",
		"COPY t TO '" + file + "'", "COPY t FROM '" + file + "'",
		"ALTER SERVER own OPTIONS (sslrootcert '" + file + "')",
		"CREATE USER MAPPING FOR ann SERVER own OPTIONS (password_required 'false')",
		fmt.Sprintf("SELECT pg_terminate_backend(%d)", admin.PgConn().PID()),
	} {
		ann.gets(sql, "42501")
	}
	admin.gets("COPY t FROM '"+file+"'", "58P01")
	admin.gets("COPY t TO '"+file+"' (FORMAT binary); COPY t FROM '"+file+"' (FORMAT binary); TABLE t", "7 7")
	admin.gets("COPY t FROM PROGRAM 'true'", "0A000")
}

func TestRepeatableReadKeepsItsCatalogs(t *testing.T) {
	db := openServer(t, nil)
	reader, writer := logIn(t, db.URL("postgres")), logIn(t, db.URL("postgres"))
	const count = "SELECT count(*) FROM pg_class WHERE relname = 'later'"
	reader.gets("BEGIN ISOLATION LEVEL REPEATABLE READ; "+count, "0")
	writer.gets("CREATE TABLE later ()", "")
	reader.gets(count, "0")
	reader.gets("COMMIT; "+count, "1")
}

func TestOnlySuperusersStorePrivilegedSettings(t *testing.T) {
	db := openServer(t, nil)
	admin := logIn(t, db.URL("postgres"))
	admin.gets("CREATE USER ann; ALTER ROLE ann SET temp_file_limit = '1MB'; ALTER DATABASE postgres OWNER TO ann", "")
	ann := logIn(t, strings.Replace(db.URL("postgres"), "postgres@", "ann@", 1))
	ann.gets("SHOW temp_file_limit", "1MB")
	ann.gets("ALTER DATABASE postgres SET session_replication_role = replica", "42501")
	ann.gets("SET plpgsql.extra_errors = 'all'", "0A000")
}
