#!/usr/bin/env bash
# Predicts every row, audits a sample, and loads the tables into a warehouse. Run again, it goes on where it stopped.
#
#   deploy/nightly.sh INPUT MODEL RUNS WAREHOUSE [flags for drivel, such as --id-column or --runner]
#
# WAREHOUSE is a DuckDB file, or bq:DATASET with RUNS in gs://. The DuckDB form is tested, on local files.
# The BigQuery form is tested only against a stand-in for bq.
# The variables NIGHT, SAMPLE and BUDGET change the date, and the audit's rows and calls. MLM and EMBEDDER change its helper models.
set -euo pipefail
input=$1 model=$2 night=${NIGHT:-$(date -u +%F)} warehouse=$4
runs=$3/$night
shift 4

job() {
  local command=$1
  shift
  drivel "$command" "$input" --model "$model" --output "$runs/$command" --tag "night=$night" "$@"
}
job predict "$@"
# The sample goes by a hash of each row's id, so most of it is the same from night to night.
audited=$(job audit --sample "${SAMPLE:-2000}" ${BUDGET:+--budget "$BUDGET"} ${MLM:+--mlm "$MLM"} ${EMBEDDER:+--embedder "$EMBEDDER"} --json "$@")

# load TABLE FILES replaces the night's rows, so that loading twice is harmless.
load() {
  case $warehouse in
  bq:*)
    # Without list inference, probabilities and edits arrive as records of list.element.
    bq load --replace --source_format=PARQUET --parquet_enable_list_inference "${warehouse#bq:}.$1_tonight" "$2"
    # BigQuery adds only nullable columns to a table, and a query makes all of them so.
    bq query --nouse_legacy_sql --max_rows=0 --replace --time_partitioning_type=DAY \
      --schema_update_option=ALLOW_FIELD_ADDITION --schema_update_option=ALLOW_FIELD_RELAXATION \
      --destination_table="${warehouse#bq:}.$1\$${night//-/}" "SELECT * FROM \`${warehouse#bq:}.$1_tonight\`"
    bq rm --force --table "${warehouse#bq:}.$1_tonight"
    ;;
  *)
    # The table is made again, since a later release may write more columns than it has.
    FILES=$2 NIGHT=$night duckdb -bail "$warehouse" "
      CREATE TABLE IF NOT EXISTS $1 AS FROM read_parquet(getenv('FILES')) LIMIT 0;
      CREATE OR REPLACE TABLE $1 AS
        FROM $1 WHERE tags['night'] IS DISTINCT FROM getenv('NIGHT')
        UNION ALL BY NAME FROM read_parquet(getenv('FILES'));"
    ;;
  esac
}
load predictions "$runs/predict/predictions/*.parquet"
load predict_summary "$runs/predict/summary/*.parquet"
load findings "$runs/audit/findings/*.parquet"
for table in rubbish/rubbish rubbish/summary sensitivity/words sensitivity/perturbations sensitivity/summary; do
  command=${table%/*} name=${table#*/}
  # An audit leaves out a job for which it has too little data.
  if grep -Eq "\"command\": ?\"$command\"" <<<"$audited"; then
    load "${name/summary/${command}_summary}" "$runs/audit/$table/*.parquet"
  fi
done
