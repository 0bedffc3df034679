package server_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	osuser "os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
	"github.com/tributarydb/tributary/server"
)

func openWith(t *testing.T, config server.Config) (db *server.Server, port int) {
	db, err := server.Open(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db, db.Addr().(*net.TCPAddr).Port
}

// tryLogIn returns the SQLSTATE of a refusal, or "in".
func tryLogIn(t *testing.T, port int, options string) string {
	c, err := pgconn.Connect(t.Context(), fmt.Sprintf("host=127.0.0.1 port=%d dbname=postgres sslmode=disable %s", port, options))
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	} else if err != nil {
		return err.Error()
	}
	_ = c.Close(context.Background())
	return "in"
}

// psqlLogsIn tries libpq, as another account if one is given.
func psqlLogsIn(t *testing.T, account *syscall.Credential, options, password string) bool {
	installed, err := pgtest.Find(pgtest.AnyVersion)
	if err != nil {
		t.Skip(err)
	}
	psql := exec.Command(filepath.Join(installed.Bin, "psql"), "-XAtw", "-c", "SELECT 'in'", "dbname=postgres "+options)
	psql.Dir, psql.Env, psql.SysProcAttr = "/", []string{"PGPASSWORD=" + password}, &syscall.SysProcAttr{Credential: account}
	output, _ := psql.CombinedOutput()
	if string(output) != "in\n" && !strings.Contains(string(output), "password") {
		t.Errorf("%s: psql said %q", options, output)
	}
	return string(output) == "in\n"
}

func TestOnlyTheServersAccountNeedsNoPassword(t *testing.T) {
	dir, sockets := t.TempDir(), t.TempDir()
	if err := errors.Join(os.Chmod(dir, 0o755), os.Chmod(sockets, 0o755), os.Chmod(filepath.Dir(sockets), 0o755)); err != nil {
		t.Fatal(err)
	}
	db, port := openWith(t, server.Config{Dir: dir, Settings: map[string]string{"unix_socket_directories": sockets}})
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("other accounts can read the data directory: %v, %v", info.Mode(), err)
	}
	logIn(t, db.URL("postgres")).gets(`CREATE USER open; CREATE USER locked PASSWORD U&'a\200Bb'`, "")
	accounts := []*syscall.Credential{nil}
	if os.Geteuid() == 0 { // only root can become another
		accounts = append(accounts, &syscall.Credential{Uid: 65534, Gid: 65534})
	}
	for _, account := range accounts {
		for _, host := range []string{"127.0.0.1", sockets} {
			for _, c := range []struct {
				user, password string
				in             bool
			}{{"postgres", "", account == nil}, {"open", "any", account == nil}, {"locked", "", false}, {"locked", "a\u200Bb", true}} {
				if psqlLogsIn(t, account, fmt.Sprintf("host=%s port=%d user=%s", host, port, c.user), c.password) != c.in {
					t.Errorf("account %v on %s: %+v does not hold", account, host, c)
				}
			}
		}
	}
}

func TestTheURLWorksWithAnyPassword(t *testing.T) {
	db, _ := openWith(t, server.Config{Dir: t.TempDir(), Password: "a\u200Bb\u00AD\u2168 @/"})
	logIn(t, db.URL("postgres")).gets("SELECT 1", "1")
}

func TestPgHBAConf(t *testing.T) {
	me, err := osuser.Current()
	if err != nil {
		t.Fatal(err)
	}
	dir, sockets, certificate := t.TempDir(), t.TempDir(), writeCertificate(t)
	write := func(text string) {
		if err := os.WriteFile(filepath.Join(dir, "pg_hba.conf"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config := server.Config{Dir: dir, Settings: map[string]string{
		"ssl_cert_file": certificate, "ssl_key_file": certificate, "unix_socket_directories": sockets,
	}}
	write("host all all all trusted")
	if _, err := server.Open(config); err == nil || !strings.Contains(err.Error(), "line 1") {
		t.Fatalf("started with a bad file: %v", err)
	}
	write("host all postgres 127.0.0.1/32 trust")
	db, port := openWith(t, config)
	admin := logIn(t, db.URL("postgres"))
	admin.gets(`CREATE ROLE staff; CREATE USER ann PASSWORD 'p' IN ROLE staff; CREATE USER bob PASSWORD 'p'; CREATE USER open`, "")
	if me.Username != "postgres" {
		admin.gets(fmt.Sprintf(`CREATE USER "%s"`, me.Username), "")
	}
	expect := func(outcomes map[string]string) {
		t.Helper()
		for options, want := range outcomes {
			if got := tryLogIn(t, port, options); got != want {
				t.Errorf("%s: got %s, want %s", options, got, want)
			}
		}
	}
	write(`local all all peer
		host all +staff all trust
		hostssl postgres bob,open all scram-sha-256
		host all postgres all reject`)
	expect(map[string]string{"user=postgres": "in", "user=ann password=p": "28000"})
	admin.gets("SELECT pg_reload_conf()", "t")
	reloaded := map[string]string{
		"user=postgres": "28000", "user=ann": "in", "user=open sslmode=require": "28P01",
		"user=bob password=p": "28000", "user=bob password=p sslmode=require": "in", "user=bob password=q sslmode=require": "28P01",
		"user=bob password=p sslmode=require dbname=other": "28000",
		"user=" + me.Username + " host=" + sockets:         "in", "user=ann password=p host=" + sockets: "28000",
	}
	expect(reloaded)

	backup := filepath.Join(t.TempDir(), "backup")
	admin.gets("SELECT tributary_backup('"+backup+"') IS NULL", "f")
	if _, restored := openWith(t, server.Config{Dir: backup}); tryLogIn(t, restored, "user=postgres") != "28000" {
		t.Error("a backup has lost the rules")
	}

	write("host all all all trust\nhost all all all ldap")
	admin.gets("SELECT pg_reload_conf()", "0A000")
	expect(reloaded)
	if err := os.Remove(filepath.Join(dir, "pg_hba.conf")); err != nil {
		t.Fatal(err)
	}
	admin.gets("SELECT pg_reload_conf()", "t")
	expect(map[string]string{"user=postgres": "in", "user=ann": "28P01"})
}

func TestConnectionsAreReservedForSuperusers(t *testing.T) {
	db, port := openWith(t, server.Config{Dir: t.TempDir(), Settings: map[string]string{"max_connections": "5"}})
	logIn(t, db.URL("postgres")).gets("CREATE USER ann", "")
	logIn(t, strings.Replace(db.URL("postgres"), "postgres@", "ann@", 1))
	for range 3 {
		if got := tryLogIn(t, port, "user=ann"); got != "53300" {
			t.Errorf("an ordinary role got %s", got)
		}
		logIn(t, db.URL("postgres"))
	}
	if got := tryLogIn(t, port, "user=postgres"); got != "53300" {
		t.Errorf("a sixth connection got %s", got)
	}
}
