package volley

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

func init() { sql.Register("volley", sqlDriver{}) }

var (
	_ driver.DriverContext = sqlDriver{}
	_ io.Closer            = connector{}
)

type sqlDriver struct{}

// OpenConnector is what sql.Open calls, once for each sql.DB.
func (sqlDriver) OpenConnector(dsn string) (driver.Connector, error) {
	db, err := openDSN(dsn)
	if err != nil {
		return nil, err
	}
	return connector{db}, nil
}

// Open serves callers that bypass sql.DB. The connection has a database to itself.
func (sqlDriver) Open(dsn string) (driver.Conn, error) {
	db, err := openDSN(dsn)
	if err != nil {
		return nil, err
	}
	return &driverConn{conn: db.Connect(), owned: db}, nil
}

func openDSN(dsn string) (*Database, error) {
	path, query, _ := strings.Cut(dsn, "?")
	if path != "" {
		return nil, errorf(UnsupportedError,
			`cannot open %q: a database lives in memory, so the data source name is "" or options such as "?threads=2"`, path)
	}
	options, err := url.ParseQuery(query)
	if err != nil {
		return nil, errorf(InvalidError, "cannot read the options %q: %w", query, err)
	}
	var config Config
	for _, name := range slices.Sorted(maps.Keys(options)) {
		values := options[name]
		if len(values) > 1 {
			return nil, errorf(InvalidError, "the option %q is given more than once", name)
		}
		switch name {
		case "threads":
			if config.Threads, err = strconv.Atoi(values[0]); err != nil {
				return nil, errorf(InvalidError, "threads must be a whole number, not %q", values[0])
			}
		default:
			return nil, errorf(UnsupportedError, "unknown option %q; the only option is threads", name)
		}
	}
	return Open(config)
}

type connector struct{ db *Database }

func (c connector) Connect(context.Context) (driver.Conn, error) {
	return &driverConn{conn: c.db.Connect()}, nil
}

func (connector) Driver() driver.Driver { return sqlDriver{} }

func (c connector) Close() error {
	c.db.Close()
	return nil
}
