// Package planner turns a syntax tree into an optimised logical plan. Its parts, in the order
// in which a query meets them:
//
//   - catalog: the tables and views that names refer to
//   - binder: resolves names and types, and writes the plan that the query literally asks for
//   - logical: the plan's nodes
//   - optimizer: rewrites the plan, decorrelates subqueries and orders joins
package planner
