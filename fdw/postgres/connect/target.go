// Package connect logs in to a foreign server. A connection is made from a server's and a user mapping's options alone,
// never from the process's environment, files or Unix sockets, which would lend it this account's credentials.
//
// It is not offered as API.
package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/postgres/option"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

const (
	defaultConnectTimeout = 10 // seconds
	defaultPoolSize       = 64
)

// Login says as whom a server is reached. A transaction has one session for each.
type Login struct {
	Server, Mapping types.OID
	User            string
}

// Target is everything that a connection is made from. It is comparable.
type Target struct {
	Login
	// Name is that of the foreign server.
	Name, Database, Application string
	Timeout, StallTimeout       time.Duration
	KeepConnections             bool
	HoldsShards                 bool
	PoolSize                    int
	// Cluster is the prefix of the cluster whose shards it holds.
	Cluster string
	// Replication asks for a connection that can also stream the database's changes.
	Replication bool

	// host and port may be lists, as for libpq.
	host, address, port             string
	password, options               string
	sslMode, sslRootCert, sslSNI    string
	channelBinding, sessionRequired string
	keepAlive                       net.KeepAliveConfig
	// NeedsPassword keeps a role from borrowing the trust that a server puts in this machine.
	NeedsPassword bool
}

// FullError is a failure to connect because the server has too many connections.
type FullError struct{ error }

func (e FullError) Unwrap() error { return e.error }

// ErrFull is the error for a server that has no room for another connection.
func (t Target) ErrFull(detail string) FullError {
	return FullError{t.ErrConnect().WithDetail("%s", detail)}
}

// saysFull also knows PgBouncer's words, as it sends one SQLSTATE for every refusal.
func saysFull(refusal *pgconn.PgError) bool {
	return pgerr.Code(refusal.Code) == pgerr.TooManyConnections || strings.HasPrefix(refusal.Message, "no more connections allowed")
}

// FindMapping returns a local user's mapping for a server, or nil.
func FindMapping(c *catalog.Catalog, server types.OID, role string) *catalog.UserMapping {
	if own := catalog.Find[*catalog.UserMapping](c, server, role); own != nil {
		return own
	}
	return catalog.Find[*catalog.UserMapping](c, server, catalog.PublicUser)
}

// NewTarget reads the options by which a role reaches a server. self, if not nil, gives the host and port of a server that names none.
func NewTarget(c *catalog.Catalog, server *catalog.Server, mapping *catalog.UserMapping, role string, self func() (host string, port int)) (Target, error) {
	o := server.Options
	seconds := func(name string, otherwise int) time.Duration {
		return time.Duration(option.Int(name, otherwise, o)) * time.Second
	}
	t := Target{
		Login: Login{server.OID, mapping.OID, option.Text("user", role, mapping.Options)},
		Name:  server.Name, address: option.Text("hostaddr", "", o), port: strings.ReplaceAll(option.Text("port", "", o), " ", ""),
		Database: option.Text("dbname", "", o), password: option.Text("password", "", mapping.Options),
		Application: option.Text("application_name", "tributary", o), options: option.Text("options", "", o),
		sslMode: option.Text("sslmode", "prefer", o), sslRootCert: option.Text("sslrootcert", "", o), sslSNI: option.Text("sslsni", "1", o),
		channelBinding: option.Text("channel_binding", "prefer", o), sessionRequired: option.Text("target_session_attrs", "any", o),
		Timeout: seconds("connect_timeout", defaultConnectTimeout), StallTimeout: seconds("stall_timeout", 0),
		keepAlive: net.KeepAliveConfig{
			Enable: option.Int("keepalives", 1, o) != 0, Count: option.Int("keepalives_count", 0, o),
			Idle: seconds("keepalives_idle", 0), Interval: seconds("keepalives_interval", 0),
		},
		HoldsShards:     server.Cluster != 0,
		KeepConnections: option.Enabled("keep_connections", o), PoolSize: option.Int("pool_size", defaultPoolSize, o),
	}
	if local := catalog.Find[*catalog.Role](c, 0, role); local != nil && !local.Superuser && option.Enabled("password_required", mapping.Options) {
		t.NeedsPassword = true
		if t.password == "" {
			return t, errNeedsPassword.WithDetail("Non-superusers must provide a password in the user mapping.")
		}
	}
	t.host = option.Text("host", t.address, o)
	if (t.host == "" || t.port == "") && self != nil {
		host, port := self()
		t.host, t.port = option.Text("host", option.Text("hostaddr", host, o), o), cmp.Or(t.port, strconv.Itoa(port))
	}
	if database := catalog.Get[*catalog.Database](c, server.Scope); t.Database == "" && database != nil {
		t.Database = database.Name
	}
	if cluster := catalog.Get[*catalog.Cluster](c, server.Cluster); cluster != nil {
		t.Cluster = cluster.Prefix
	}
	hosts, ports := strings.Count(t.host, ",")+1, strings.Count(t.port, ",")+1
	switch {
	case t.host == "" || t.port == "":
		return t, t.ErrConnect().WithDetail("It lacks a host or a port, and this server is not listening.")
	case ports > 1 && ports != hosts || hosts > 1 && t.address != "":
		return t, t.ErrConnect().WithDetail("A list of hosts takes one port or as many, and no hostaddr.")
	case hosts > 1 && t.HoldsShards && t.sessionRequired == "any": // a standby could take no write
		t.sessionRequired = "read-write"
	}
	return t, nil
}

var errNeedsPassword = pgerr.New("2F003", "password or GSSAPI delegated credentials required")

// Endpoint is the same for the targets that spell one server's address alike.
func (t *Target) Endpoint() string {
	return net.JoinHostPort(cmp.Or(t.address, t.host), t.port)
}

// WaitLimit is how long to wait for connections whose holders may be idle.
func (t *Target) WaitLimit() time.Duration {
	return cmp.Or(t.Timeout, defaultConnectTimeout*time.Second)
}

// ErrConnect returns the error for a failure to connect, which has yet to be given its detail.
func (t *Target) ErrConnect() *pgerr.Error {
	return pgerr.New(pgerr.SqlclientUnableToEstablishSqlconnection, `could not connect to server "%s"`, t.Name)
}

// config gives a value to every key that pgconn would otherwise take from the environment or the home directory.
func (t *Target) config() (*pgconn.Config, error) {
	if err := option.CheckHost("host", t.host); err != nil {
		return nil, err
	}
	keys := map[string]string{
		"host": t.host, "port": t.port, "user": "unused", "password": "unused", "passfile": "", "connect_timeout": "0",
		"sslmode": t.sslMode, "sslrootcert": t.sslRootCert, "sslsni": t.sslSNI, "sslnegotiation": "postgres",
		"sslcertmode": "disable", "sslcert": "", "sslkey": "", "sslpassword": "", "require_auth": "",
		"channel_binding": t.channelBinding, "target_session_attrs": t.sessionRequired,
		"min_protocol_version": "3.0", "max_protocol_version": "3.0",
	}
	if t.NeedsPassword {
		keys["require_auth"] = "password,md5,scram-sha-256"
	}
	if os.Getenv("PGSERVICE") != "" {
		// Only another service overrides it.
		path, err := writeEmptyService()
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.Remove(path) }()
		keys["service"], keys["servicefile"] = "empty", path
	}
	var text strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	for key, value := range keys {
		fmt.Fprintf(&text, "%s='%s' ", key, escape.Replace(value))
	}
	config, err := pgconn.ParseConfig(text.String())
	if err != nil { // its text would echo the keys
		return nil, errors.New("its TLS options cannot be used; check that sslrootcert names a file of certificates")
	}
	config.Database, config.User, config.Password = t.Database, t.User, t.password
	// A pooler refuses any but a few parameters here. The others are set afterwards.
	config.RuntimeParams = map[string]string{"application_name": t.Application, "client_encoding": "UTF8"}
	if t.options != "" {
		config.RuntimeParams["options"] = t.options
	}
	if t.Replication {
		config.RuntimeParams["replication"] = "database"
	}
	dialer := &net.Dialer{KeepAlive: -1, KeepAliveConfig: t.keepAlive}
	config.DialFunc, config.ConnectTimeout = dialer.DialContext, t.Timeout
	if t.address != "" {
		config.LookupFunc = func(context.Context, string) ([]string, error) { return []string{t.address}, nil }
	}
	return config, nil
}

func writeEmptyService() (path string, err error) {
	file, err := os.CreateTemp("", "tributary-service")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString("[empty]\n")
	return file.Name(), errors.Join(err, file.Close())
}

// Connect logs in, and takes the socket over from pgconn.
func (t *Target) Connect(ctx context.Context) (*pgconn.PgConn, error) {
	config, err := t.config()
	if err != nil {
		return nil, t.ErrConnect().WithDetail("%v", err)
	}
	pg, err := pgconn.ConnectConfig(ctx, config)
	if err == nil {
		if err = pg.SyncConn(ctx); err == nil {
			return pg, nil
		}
		_ = pg.Conn().Close()
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && saysFull(refusal) {
		return nil, t.ErrFull(refusal.Error())
	} else if ok {
		err = refusal
	} else if t.NeedsPassword && strings.Contains(err.Error(), "require_auth") {
		return nil, errNeedsPassword.WithDetail(`Server "%s" did not ask for the password, so only a superuser may connect to it.`, t.Name)
	} else if failure, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		err = failure.Unwrap()
	}
	// There is a line for each attempt, with TLS and without.
	reason, _, _ := strings.Cut(err.Error(), "\n")
	return nil, t.ErrConnect().WithDetail("%s", reason)
}
