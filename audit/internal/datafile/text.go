package datafile

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/tidemark-audit/tidemark/audit/internal/lake"
)

// Unscaled returns an integer, or a decimal's unscaled value.
func Unscaled(v lake.Value) decimal128.Num {
	if len(v.Bytes) == 16 {
		return decimal128.New(int64(binary.BigEndian.Uint64(v.Bytes)), binary.BigEndian.Uint64(v.Bytes[8:]))
	}
	return decimal128.FromI64(v.Int)
}

// Text writes a value that is not null as valid UTF-8: times in ISO 8601,
// binary in hexadecimal.
func Text(v lake.Value, f *lake.Field) string {
	const wallClock = "2006-01-02T15:04:05.999999999"
	switch f.Kind {
	case lake.Boolean:
		return strconv.FormatBool(v.Int != 0)
	case lake.Int, lake.Long:
		return strconv.FormatInt(v.Int, 10)
	case lake.Float:
		return strconv.FormatFloat(Float(v), 'g', -1, 32)
	case lake.Double:
		return strconv.FormatFloat(Float(v), 'g', -1, 64)
	case lake.Decimal:
		return decimal.NewFromBigInt(Unscaled(v).BigInt(), -int32(f.Scale)).StringFixed(int32(f.Scale))
	case lake.Date:
		return time.Unix(v.Int*86400, 0).UTC().Format(time.DateOnly)
	case lake.Time:
		return time.UnixMicro(v.Int).UTC().Format("15:04:05.999999")
	case lake.Timestamp:
		return time.UnixMicro(v.Int).UTC().Format(wallClock)
	case lake.TimestampTZ:
		return time.UnixMicro(v.Int).UTC().Format(time.RFC3339Nano)
	case lake.TimestampNanos:
		return time.Unix(0, v.Int).UTC().Format(wallClock)
	case lake.TimestampTZNanos:
		return time.Unix(0, v.Int).UTC().Format(time.RFC3339Nano)
	case lake.String:
		return strings.ToValidUTF8(string(v.Bytes), "\ufffd")
	case lake.UUID:
		if id, err := uuid.FromBytes(v.Bytes); err == nil {
			return id.String()
		}
	}
	return hex.EncodeToString(v.Bytes)
}
