#include "sql/functions.h"

#include "base/text.h"

namespace weir::sql {

bool IsVolatileFunction(std::string_view name, size_t arguments) {
  return HasSideEffect(name) || IsClockKeyword(name) || (SameWord(name, "age") && arguments == 1) ||
         IsOneOf(name,
                 "random uuid uuidv4 uuidv7 gen_random_uuid now today ago get_current_time "
                 "get_current_timestamp transaction_timestamp current_localtime "
                 "current_localtimestamp pg_conf_load_time pg_postmaster_start_time getenv "
                 "current_setting getvariable currval txid_current current_query current_query_id "
                 "current_connection_id current_transaction_id stats vector_type "
                 "reservoir_quantile");
}

bool IsClockKeyword(std::string_view name) {
  return IsOneOf(name, "current_date current_time current_timestamp localtime localtimestamp");
}

bool HasSideEffect(std::string_view name) {
  return IsOneOf(name, "nextval setval setseed write_log sleep_ms pg_sleep") ||
         name.starts_with("weir_scan");
}

Shape ShapeOfFunction(std::string_view name) {
  if (IsOneOf(name,
              "any_value approx_quantile approx_top_k arbitrary arg_max arg_max_null "
              "arg_max_nulls_last arg_min arg_min_null arg_min_nulls_last argmax argmin array_agg "
              "combine_aggr first group_concat json_group_array json_group_object "
              "json_group_structure last list listagg lttb max_by min_by mode reservoir_quantile "
              "string_agg variant_group_array variant_group_object")) {
    return Shape::kArbitrary;
  }
  if (IsOneOf(name,
              "approx_count_distinct avg bit_and bit_or bit_xor bitstring_agg bool_and bool_or "
              "corr count count_if count_star countif covar_pop covar_samp decimal_average entropy "
              "favg fsum geomean geometric_mean histogram histogram_exact kahan_sum kurtosis "
              "kurtosis_pop mad max mean median min product quantile quantile_cont quantile_disc "
              "regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy "
              "regr_syy sem skewness stddev stddev_pop stddev_samp sum sum_no_overflow sumkahan "
              "var_pop var_samp variance wavg weighted_avg")) {
    return Shape::kRepeatable;
  }
  return Shape::kRowwise;
}

TableFunctionKind ClassifyTableFunction(std::string_view name) {
  if (IsOneOf(name,
              "range generate_series unnest repeat repeat_row json_each json_tree summary "
              "pg_timezone_names icu_calendar_names test_all_types duckdb_keywords")) {
    return TableFunctionKind::kGenerator;
  }
  if (IsOwnReader(name) ||
      IsOneOf(name,
              "read_csv read_csv_auto sniff_csv read_json read_json_auto read_json_objects "
              "read_json_objects_auto read_ndjson read_ndjson_auto read_ndjson_objects "
              "read_parquet parquet_scan parquet_metadata parquet_schema parquet_file_metadata "
              "parquet_kv_metadata parquet_full_metadata read_text read_blob read_duckdb glob")) {
    return TableFunctionKind::kFileReader;
  }
  if (IsOneOf(name, "histogram histogram_values")) return TableFunctionKind::kTableReader;
  const std::string lower = Lower(name);
  if (lower.starts_with("duckdb_") || lower.starts_with("pragma_") ||
      lower.starts_with("read_single_") || lower.find("external_resource") != std::string::npos ||
      IsOneOf(name,
              "query query_table json_execute_serialized_sql checkpoint force_checkpoint "
              "enable_logging disable_logging enable_profiling disable_profiling "
              "truncate_duckdb_logs arrow_scan arrow_scan_dumb seq_scan which_secret "
              "check_peg_parser sql_auto_complete sql_tokenize test_vector_types "
              "parquet_bloom_probe")) {
    return TableFunctionKind::kEngine;
  }
  return TableFunctionKind::kUnknown;
}

bool IsProvidedExtension(std::string_view name) {
  return IsOneOf(name, "httpfs arrow parquet json icu excel core_functions autocomplete");
}

bool IsOwnReader(std::string_view name) {
  return IsOneOf(name, "load_csv load_json read_xlsx");
}

}  // namespace weir::sql
