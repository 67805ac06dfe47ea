// Package volley is an analytical SQL engine in pure Go, and its database/sql driver.
//
//	db, err := sql.Open("volley", "")
//	rows, err := db.Query("SELECT city, sum(total) FROM 'orders.parquet' WHERE year = ? GROUP BY city", 2025)
//
// Each sql.DB is one in-memory database, which its connections share and its Close frees.
// The data source name is empty, or "?threads=N" to limit the threads that queries use.
// To read results as Arrow records instead, use [Open] and [Conn.Run].
//
// # Statements
//
// Exec, Query and Prepare take one statement or several, separated by semicolons. Query gives the
// rows of the last, and Exec counts the rows that all of them changed. Rows are computed as they
// are read, and closing them or ending their context stops the work. A transaction that is still
// open when its connection returns to the pool is rolled back.
//
// # Parameters
//
// Write ? or $1 for an argument by position, and $name for a sql.Named one. Among several
// statements each takes the next arguments by position, and all share the named ones.
//
//	nil, a nil pointer or []byte   NULL
//	bool                           BOOLEAN
//	any integer                    BIGINT, or HUGEINT if it does not fit
//	*big.Int                       HUGEINT
//	float32, float64               FLOAT, DOUBLE
//	string                         VARCHAR; it must be valid UTF-8
//	[]byte                         BLOB
//	time.Time                      TIMESTAMP WITH TIME ZONE, cut to microseconds
//	time.Duration                  INTERVAL, cut to microseconds
//	a driver.Valuer or a pointer   the value that it gives
//
// # Values
//
//	BOOLEAN                        bool
//	TINYINT to BIGINT              int64
//	FLOAT, DOUBLE                  float32, float64
//	DECIMAL, HUGEINT               an exact string, which also scans into any number that holds it
//	VARCHAR, TIME, INTERVAL, UUID  string
//	BLOB                           []byte
//	DATE and the timestamps        time.Time in UTC, or the string "infinity" or "-infinity"
//
// The values of up to 2,048 neighbouring rows share memory. Clone a string to keep it without the rest.
package volley
