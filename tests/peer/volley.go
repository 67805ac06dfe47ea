package main

import _ "github.com/volleysql/volley" // registers the driver
