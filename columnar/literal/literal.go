// Package literal turns SQL values into text and back, as casts to and from VARCHAR do.
//
// An Append function adds a value's text to a buffer. A Parse function reads the whole of its
// text and reports whether it could. Neither allocates, and wherever a time zone is taken,
// nil is UTC.
package literal

import (
	"time"

	"github.com/volleysql/volley/columnar"
)

// Format is the text of v. It shows NULL as "NULL" and instants in UTC.
func Format(v columnar.Value) string { return string(Append(nil, v, nil)) }

// Append adds the text of v, or "NULL".
func Append(dst []byte, v columnar.Value, zone *time.Location) []byte {
	if v.Null {
		return append(dst, "NULL"...)
	}
	switch v.Type.Form() {
	case columnar.FormFloat64:
		return appendFloating(dst, v.Type, v.Float)
	case columnar.FormString:
		return appendBytes(dst, v.Type, columnar.TextBytes(v.Text))
	case columnar.FormInterval:
		return AppendInterval(dst, v.Interval)
	}
	return appendIntegral(dst, v.Type, v.Int, zone)
}

// AppendRow adds the text of one row of a flat vector, whose validity it ignores.
func AppendRow(dst []byte, v *columnar.Vector, row int, zone *time.Location) []byte {
	switch v.Form {
	case columnar.FormFloat64:
		return appendFloating(dst, v.Type, v.Float64s()[row])
	case columnar.FormString:
		return appendBytes(dst, v.Type, v.Strings()[row].Bytes())
	case columnar.FormInterval:
		return AppendInterval(dst, v.Intervals()[row])
	case columnar.FormInt128:
		return appendIntegral(dst, v.Type, v.Int128s()[row], zone)
	}
	return appendIntegral(dst, v.Type, columnar.Wide(v.Int64s()[row]), zone)
}

func appendFloating(dst []byte, t columnar.Type, x float64) []byte {
	if t.Kind == columnar.KindFloat {
		return AppendFloat(dst, x)
	}
	return AppendDouble(dst, x)
}

func appendBytes(dst []byte, t columnar.Type, b []byte) []byte {
	if t.Kind == columnar.KindBlob {
		return AppendBlob(dst, b)
	}
	return append(dst, b...)
}

func appendIntegral(dst []byte, t columnar.Type, x columnar.Int128, zone *time.Location) []byte {
	switch t.Kind {
	case columnar.KindBoolean:
		return AppendBool(dst, x.Lo != 0)
	case columnar.KindDecimal:
		return AppendDecimal(dst, x, t)
	case columnar.KindDate:
		return AppendDate(dst, x.Int64())
	case columnar.KindTime:
		return AppendTime(dst, x.Int64())
	case columnar.KindTimestamp:
		return AppendTimestamp(dst, x.Int64())
	case columnar.KindTimestampTZ:
		return AppendTimestampTZ(dst, x.Int64(), zone)
	case columnar.KindUUID:
		return AppendUUID(dst, x)
	}
	return AppendInt128(dst, x)
}
