package dev.tufa.formats.metrics;

import com.google.common.base.CaseFormat;

/** The fields of OTLP's metrics that are read, with their numbers and their names in JSON. */
enum OtlpField {
  RESOURCE_METRICS(1),
  RESOURCE(1),
  RESOURCE_ATTRIBUTES(1, "attributes"),
  SCOPE_METRICS(2),
  SCOPE(1),
  NAME(1),
  VERSION(2),
  SCOPE_ATTRIBUTES(3, "attributes"),
  METRICS(2),
  UNIT(3),
  GAUGE(5),
  SUM(7),
  HISTOGRAM(9),
  EXPONENTIAL_HISTOGRAM(10),
  SUMMARY(11),
  DATA_POINTS(1),
  AGGREGATION_TEMPORALITY(2),
  IS_MONOTONIC(3),

  // Of the data points. A summary's has a number's attributes and flags.
  TIME_UNIX_NANO(3),
  AS_DOUBLE(4),
  AS_INT(6),
  NUMBER_EXEMPLARS(5, "exemplars"),
  NUMBER_ATTRIBUTES(7, "attributes"),
  NUMBER_FLAGS(8, "flags"),
  COUNT(4),
  POINT_SUM(5, "sum"),
  BUCKET_COUNTS(6),
  EXPLICIT_BOUNDS(7),
  HISTOGRAM_EXEMPLARS(8, "exemplars"),
  HISTOGRAM_ATTRIBUTES(9, "attributes"),
  HISTOGRAM_FLAGS(10, "flags"),
  EXPONENTIAL_ATTRIBUTES(1, "attributes"),
  EXPONENTIAL_EXEMPLARS(11, "exemplars"),
  QUANTILE_VALUES(6),
  QUANTILE(1),

  // Of the attributes.
  KEY(1),
  VALUE(2),
  STRING_VALUE(1),
  BOOL_VALUE(2),
  INT_VALUE(3),
  DOUBLE_VALUE(4),
  ARRAY_VALUE(5),
  KVLIST_VALUE(6),
  BYTES_VALUE(7),
  VALUES(1);

  final int number;
  final String jsonName;

  /** The name in the schema, which JSON may use too. */
  final String protoName;

  OtlpField(int number) {
    this(number, "");
  }

  OtlpField(int number, String word) {
    this.number = number;
    jsonName =
        word.isEmpty() ? CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, name()) : word;
    protoName = CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, jsonName);
  }
}
