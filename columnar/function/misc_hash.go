package function

import (
	"crypto/md5"  //nolint:gosec // users ask for it by name
	"crypto/sha1" //nolint:gosec // likewise
	"crypto/sha256"
	encoding "encoding/binary"
	"encoding/hex"

	"github.com/zeebo/xxh3"

	"github.com/volleysql/volley/columnar"
	"github.com/volleysql/volley/columnar/kernel"
)

func hashFunctions() []Scalar {
	digest := func(name, title string, sum func(dst, data []byte) []byte) Scalar {
		k := rowText(func(dst []byte, r *argRow) ([]byte, error) { return sum(dst, r.bytes(0)), nil })
		text := columnar.TypeVarchar
		return Scalar{
			Name: name, Usage: name + "(text)", Doc: "The " + title + " digest of a text or BLOB, in hexadecimal.",
			Overloads: []Overload{neverFailing(k, text, text), neverFailing(k, text, columnar.TypeBlob)},
		}
	}
	md5Half := func(name, which string, from int) Scalar {
		k := rowValue(func(r *argRow) columnar.Int128 {
			return columnar.Int128{Lo: encoding.LittleEndian.Uint64(new(md5.Sum(r.bytes(0)))[from:])}
		})
		number := columnar.TypeHugeInt
		return Scalar{
			Name: name, Usage: name + "(text)", Doc: "The " + which + " eight bytes of the MD5 digest, as a little-endian number.",
			Overloads: []Overload{neverFailing(k, number, columnar.TypeVarchar), neverFailing(k, number, columnar.TypeBlob)},
		}
	}
	return []Scalar{
		digest("md5", "MD5", func(dst, data []byte) []byte { return hex.AppendEncode(dst, new(md5.Sum(data))[:]) }),
		md5Half("md5_number_upper", "first", 0),
		md5Half("md5_number_lower", "last", md5.Size/2),
		digest("sha1", "SHA-1", func(dst, data []byte) []byte { return hex.AppendEncode(dst, new(sha1.Sum(data))[:]) }),
		digest("sha256", "SHA-256", func(dst, data []byte) []byte { return hex.AppendEncode(dst, new(sha256.Sum256(data))[:]) }),
		{
			Name: "hash", Usage: "hash(x, ...)", Resolve: resolveHash,
			Doc: "A quick hash of any values, NULLs too, from 0 to 2^64-1. It may differ between versions.",
		},
	}
}

func resolveHash(_ *Env, args []Arg) (*Overload, error) {
	if len(args) == 0 {
		return nil, nil
	}
	o := &Overload{Result: columnar.TypeHugeInt, Traits: Infallible | SeesNulls}
	for _, arg := range args {
		o.Params = append(o.Params, arg.Type)
	}
	o.Open = func(mem *columnar.Lease, _ []*columnar.Value) (Kernel, error) {
		var hashes []uint64
		return func(out *columnar.Scratch, args []*columnar.Vector) error {
			result := out.Int128s()
			clear(result)
			hashes = columnar.Reuse(mem, hashes, out.Len)
			for _, v := range args {
				Hash(hashes, v)
				for i, h := range hashes {
					if v.IsNull(i) {
						h = everyByte
					}
					result[i].Lo = kernel.Combine(result[i].Lo, h)
				}
			}
			return nil
		}, nil
	}
	return o, nil
}

// Hash writes a hash of each slot of a flat vector. Equal values hash alike in every form.
func Hash(hashes []uint64, v *columnar.Vector) {
	wide := func(x columnar.Int128) uint64 { return kernel.Hash(x.Lo ^ kernel.Hash(uint64(x.Hi-int64(x.Lo)>>63))) }
	switch v.Form {
	case columnar.FormInt64:
		kernel.HashInts(hashes, v.Int64s())
	case columnar.FormFloat64:
		for i, x := range v.Float64s() {
			hashes[i] = kernel.Hash(uint64(columnar.FloatKey(x)))
		}
	case columnar.FormInt128:
		for i, x := range v.Int128s() {
			hashes[i] = wide(x)
		}
	case columnar.FormString:
		views := v.Strings()
		for i := range views {
			hashes[i] = xxh3.Hash(views[i].Bytes())
		}
	default:
		for i, x := range v.Intervals() {
			hashes[i] = wide(x.Span())
		}
	}
}
