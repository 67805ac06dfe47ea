// Package columnar holds the data that flows through Volley: SQL types, vectors in
// Arrow's buffer layouts, batches, and the pool that their memory comes from.
//
// A column's SQL [Type] is not its physical [Form]. At rest, integers are as narrow as
// their values allow and text may be codes into a [Dictionary]. A [Scratch] widens what an
// operator reads to one of five flat forms (Int64, Int128, Float64, String, Interval), so a
// kernel is written once for all the types that share a form: BOOLEAN, every integer, DATE,
// TIMESTAMP and a DECIMAL of up to 18 digits are all int64 while they are computed on.
//
// A [Batch] never copies to filter or join. Each of its columns is a vector and the row
// numbers that survive, and values are fetched only when an expression needs them.
//
// A batch is borrowed until the call that received it returns. What must outlive that
// call is copied into a [Block]. Memory belongs to a [Lease] and is freed with it.
package columnar
