//go:build !race

package columnar

const poisonFreed = false
