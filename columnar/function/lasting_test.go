package function

import "github.com/volleysql/volley/columnar"

// lastingPool is never released, so the bytes behind a test's strings outlive the scratch that wrote them.
var lastingPool columnar.Pool
