package window

import "github.com/volleysql/volley/internal/sqlerr"

func openAggregate(_ *sheet, call Call) (evaluator, error) {
	return nil, sqlerr.Errorf(sqlerr.Unsupported, sqlerr.NoPos, "%s over a window is not supported", call.Func.Name)
}
