package postgres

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

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

const (
	defaultConnectTimeout = 10 // seconds
	defaultPoolSize       = 64
)

// login says as whom a server is reached. A transaction has one session for each.
type login struct {
	server, mapping types.OID
	user            string
}

// target is everything that a connection is made from.
type target struct {
	login
	name                            string // of the foreign server
	host, address                   string
	port                            int
	database, password              string
	application, options            string
	sslMode, sslRootCert, sslSNI    string
	channelBinding, sessionRequired string
	timeout, stallTimeout           time.Duration
	keepAlive                       net.KeepAliveConfig
	keepConnections                 bool
	poolSize                        int
	// needsPassword keeps a role from borrowing the trust that a server puts in this machine.
	needsPassword bool
}

// findMapping returns a local user's mapping for a server, or nil.
func findMapping(c *catalog.Catalog, server types.OID, role string) *catalog.UserMapping {
	if own := catalog.Find[*catalog.UserMapping](c, server, role); own != nil {
		return own
	}
	return catalog.Find[*catalog.UserMapping](c, server, catalog.PublicUser)
}

// findTarget returns where a statement reaches a server, by the options that the server has now.
func (w *wrapper) findTarget(statement *fdw.Statement, server *catalog.Server) (target, error) {
	mapping := findMapping(statement.Catalog, server.OID, statement.User)
	if mapping == nil {
		return target{}, pgerr.New(pgerr.UndefinedObject, `user mapping not found for "%s"`, statement.User)
	}
	server = cmp.Or(catalog.Get[*catalog.Server](statement.Catalog, server.OID), server)
	return w.newTarget(statement.Catalog, server, mapping, statement.User)
}

func (w *wrapper) newTarget(c *catalog.Catalog, server *catalog.Server, mapping *catalog.UserMapping, role string) (target, error) {
	o := server.Options
	seconds := func(name string, otherwise int) time.Duration {
		return time.Duration(intOption(name, otherwise, o)) * time.Second
	}
	t := target{
		login: login{server.OID, mapping.OID, textOption("user", role, mapping.Options)},
		name:  server.Name, address: textOption("hostaddr", "", o), port: intOption("port", 0, o),
		database: textOption("dbname", "", o), password: textOption("password", "", mapping.Options),
		application: textOption("application_name", "tributary", o), options: textOption("options", "", o),
		sslMode: textOption("sslmode", "prefer", o), sslRootCert: textOption("sslrootcert", "", o), sslSNI: textOption("sslsni", "1", o),
		channelBinding: textOption("channel_binding", "prefer", o), sessionRequired: textOption("target_session_attrs", "any", o),
		timeout: seconds("connect_timeout", defaultConnectTimeout), stallTimeout: seconds("stall_timeout", 0),
		keepAlive: net.KeepAliveConfig{
			Enable: intOption("keepalives", 1, o) != 0, Count: intOption("keepalives_count", 0, o),
			Idle: seconds("keepalives_idle", 0), Interval: seconds("keepalives_interval", 0),
		},
		keepConnections: enabled("keep_connections", o), poolSize: intOption("pool_size", defaultPoolSize, o),
	}
	if local := catalog.Find[*catalog.Role](c, 0, role); local != nil && !local.Superuser && enabled("password_required", mapping.Options) {
		t.needsPassword = true
		if t.password == "" {
			return t, errNeedsPassword.WithDetail("Non-superusers must provide a password in the user mapping.")
		}
	}
	t.host = textOption("host", t.address, o)
	if (t.host == "" || t.port == 0) && w.config.SelfAddress != nil {
		host, port := w.config.SelfAddress()
		t.host, t.port = textOption("host", textOption("hostaddr", host, o), o), intOption("port", port, o)
	}
	if database := catalog.Get[*catalog.Database](c, server.Scope); t.database == "" && database != nil {
		t.database = database.Name
	}
	if t.host == "" || t.port == 0 {
		return t, t.errConnect().WithDetail("It lacks a host or a port, and this server is not listening.")
	}
	return t, nil
}

var errNeedsPassword = pgerr.New("2F003", "password or GSSAPI delegated credentials required")

// endpoint is the same for the targets that spell one server's address alike.
func (t *target) endpoint() string {
	return net.JoinHostPort(cmp.Or(t.address, t.host), strconv.Itoa(t.port))
}

// waitLimit is how long to wait for connections whose holders may be idle.
func (t *target) waitLimit() time.Duration {
	return cmp.Or(t.timeout, defaultConnectTimeout*time.Second)
}

func (t *target) errConnect() *pgerr.Error {
	return pgerr.New(pgerr.SqlclientUnableToEstablishSqlconnection, `could not connect to server "%s"`, t.name)
}

// config gives a value to every key that pgconn would otherwise take from the environment or the home directory.
func (t *target) config() (*pgconn.Config, error) {
	if err := checkHost("host", t.host); err != nil {
		return nil, err
	}
	keys := map[string]string{
		"host": t.host, "port": fmt.Sprint(t.port), "user": "unused", "password": "unused", "passfile": "", "connect_timeout": "0",
		"sslmode": t.sslMode, "sslrootcert": t.sslRootCert, "sslsni": t.sslSNI, "sslnegotiation": "postgres",
		"sslcertmode": "disable", "sslcert": "", "sslkey": "", "sslpassword": "", "require_auth": "",
		"channel_binding": t.channelBinding, "target_session_attrs": t.sessionRequired,
		"min_protocol_version": "3.0", "max_protocol_version": "3.0",
	}
	if t.needsPassword {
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
	config.Database, config.User, config.Password = t.database, t.user, t.password
	// A pooler refuses any but a few parameters here. The others are set afterwards.
	config.RuntimeParams = map[string]string{"application_name": t.application, "client_encoding": "UTF8"}
	if t.options != "" {
		config.RuntimeParams["options"] = t.options
	}
	dialer := &net.Dialer{KeepAlive: -1, KeepAliveConfig: t.keepAlive}
	config.DialFunc, config.ConnectTimeout = dialer.DialContext, t.timeout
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

// connect logs in, and takes the socket over from pgconn.
func (t *target) connect(ctx context.Context) (*pgconn.PgConn, error) {
	config, err := t.config()
	if err != nil {
		return nil, t.errConnect().WithDetail("%v", err)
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
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && pgerr.Code(refusal.Code) == pgerr.TooManyConnections {
		return nil, errFull{t.errConnect().WithDetail("%v", refusal)}
	} else if ok {
		err = refusal
	} else if t.needsPassword && strings.Contains(err.Error(), "require_auth") {
		return nil, errNeedsPassword.WithDetail(`Server "%s" did not ask for the password, so only a superuser may connect to it.`, t.name)
	} else if failure, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		err = failure.Unwrap()
	}
	// There is a line for each attempt, with TLS and without.
	reason, _, _ := strings.Cut(err.Error(), "\n")
	return nil, t.errConnect().WithDetail("%s", reason)
}
