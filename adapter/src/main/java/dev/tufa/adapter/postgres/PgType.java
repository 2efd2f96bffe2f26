package dev.tufa.adapter.postgres;

import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DataType.Kind;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** PostgreSQL's types that clients send or are sent, each with the type that holds it here. */
public enum PgType {
  BOOL(16, 1000, 1, 'B', "boolean", Kind.BOOLEAN),
  BYTEA(17, 1001, -1, 'U', "bytea", Kind.VARBINARY),
  CHAR(18, 1002, 1, 'Z', "\"char\"", Kind.VARCHAR),
  NAME(19, 1003, 64, 'S', "name", Kind.VARCHAR),
  INT8(20, 1016, 8, 'N', "bigint", Kind.BIGINT),
  INT2(21, 1005, 2, 'N', "smallint", Kind.SMALLINT),
  INT4(23, 1007, 4, 'N', "integer", Kind.INTEGER),
  TEXT(25, 1009, -1, 'S', "text", Kind.VARCHAR),
  OID(26, 1028, 4, 'N', "oid", Kind.BIGINT),
  JSON(114, 199, -1, 'U', "json", Kind.VARCHAR),
  FLOAT4(700, 1021, 4, 'N', "real", Kind.REAL),
  FLOAT8(701, 1022, 8, 'N', "double precision", Kind.DOUBLE),
  BPCHAR(1042, 1014, -1, 'S', "character", Kind.VARCHAR),
  VARCHAR(1043, 1015, -1, 'S', "character varying", Kind.VARCHAR),
  DATE(1082, 1182, 4, 'D', "date", Kind.DATE),
  TIME(1083, 1183, 8, 'D', "time without time zone", Kind.TIME),
  TIMESTAMP(1114, 1115, 8, 'D', "timestamp without time zone", Kind.TIMESTAMP),
  TIMESTAMPTZ(1184, 1185, 8, 'D', "timestamp with time zone", Kind.TIMESTAMP),
  INTERVAL(1186, 1187, 16, 'T', "interval", Kind.INTERVAL_MILLIS),
  NUMERIC(1700, 1231, -1, 'N', "numeric", Kind.DECIMAL),
  UUID(2950, 2951, 16, 'U', "uuid", Kind.VARCHAR),
  JSONB(3802, 3807, -1, 'U', "jsonb", Kind.VARCHAR);

  /** What a type's modifier adds to the length or the digits that it holds. */
  private static final int MODIFIER_BASE = 4;

  /** What holds the catalog's columns of the type "char". */
  static final DataType LETTER = DataType.of(Kind.VARCHAR, 1, 0);

  // No column has these types, so they can stand for PostgreSQL's own in a result.
  private static final DataType SENT_AS_CHAR = DataType.of(Kind.VARCHAR, 0, 0);
  private static final DataType SENT_AS_OID = DataType.of(Kind.BIGINT, 10, 0);

  public final int oid;
  public final int arrayOid;
  public final int length;
  final char category;
  final String sqlName;
  private final Kind kind;

  PgType(int oid, int arrayOid, int length, char category, String sqlName, Kind kind) {
    this.oid = oid;
    this.arrayOid = arrayOid;
    this.length = length;
    this.category = category;
    this.sqlName = sqlName;
    this.kind = kind;
  }

  /** The type, or for an array that of its items. What PostgreSQL lacks is text. */
  public static PgType of(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> BOOL;
      case TINYINT, SMALLINT -> INT2;
      case INTEGER -> INT4;
      case BIGINT -> type.equals(SENT_AS_OID) ? OID : INT8;
      case REAL -> FLOAT4;
      case DOUBLE -> FLOAT8;
      case DECIMAL -> NUMERIC;
      case VARCHAR -> type.precision() < 0 ? TEXT : type.equals(SENT_AS_CHAR) ? CHAR : VARCHAR;
      case VARBINARY -> BYTEA;
      case DATE -> DATE;
      case TIME -> TIME;
      case TIMESTAMP -> TIMESTAMPTZ;
      case INTERVAL_MILLIS, INTERVAL_MONTHS -> INTERVAL;
      case ARRAY -> isArray(type) ? of(type.element()) : TEXT;
      case ROW, ANY -> TEXT;
    };
  }

  /**
   * The type to send for a column of a query on {@code pg_type}, which drivers decode before they
   * know any other.
   */
  public static DataType inTypeLookup(DataType type) {
    return type.equals(LETTER)
        ? SENT_AS_CHAR
        : type.equals(DataType.arrayOf(DataType.BIGINT)) ? DataType.arrayOf(SENT_AS_OID) : type;
  }

  /** PostgreSQL has no arrays of arrays of any length. */
  public static boolean isArray(DataType type) {
    return type.kind() == Kind.ARRAY && type.element().kind() != Kind.ARRAY;
  }

  public static int oidOf(DataType type) {
    return isArray(type) ? of(type).arrayOid : of(type).oid;
  }

  public static int lengthOf(DataType type) {
    return isArray(type) ? -1 : of(type).length;
  }

  /** The declared length or digits, as PostgreSQL packs them; -1 for none. */
  public static int modifierOf(DataType type) {
    return switch (type.kind()) {
      case VARCHAR -> type.precision() < 1 ? -1 : type.precision() + MODIFIER_BASE;
      case DECIMAL -> (type.precision() << 16 | type.scale()) + MODIFIER_BASE;
      case TIME -> 3;
      case TIMESTAMP -> type.precision() < 0 ? 3 : Math.min(type.precision(), 3);
      case ARRAY -> isArray(type) ? modifierOf(type.element()) : -1;
      default -> -1;
    };
  }

  /** The type with this id, or whose arrays have it. */
  public static Optional<PgType> withOid(long oid) {
    for (PgType type : values()) {
      if (type.oid == oid || type.arrayOid == oid) {
        return Optional.of(type);
      }
    }
    return Optional.empty();
  }

  /** By its name in the catalog or in SQL. */
  public static Optional<PgType> named(String name) {
    return Stream.of(values())
        .filter(type -> type.name().equalsIgnoreCase(name) || type.sqlName.equalsIgnoreCase(name))
        .findFirst();
  }

  public String catalogName() {
    return name().toLowerCase(Locale.ROOT);
  }

  public DataType dataType() {
    return switch (kind) {
      case DECIMAL -> SqlTypes.PLAIN_DECIMAL;
      case TIMESTAMP -> DataType.TIMESTAMP;
      default -> DataType.of(kind);
    };
  }

  /** As SQL writes it, with a modifier. */
  String format(int modifier) {
    int packed = modifier - MODIFIER_BASE;
    return modifier < 0
        ? sqlName
        : switch (this) {
          case VARCHAR, BPCHAR -> sqlName + "(" + packed + ")";
          case NUMERIC -> sqlName + "(" + (packed >> 16) + "," + (packed & 0xFFFF) + ")";
          case TIME, TIMESTAMP, TIMESTAMPTZ -> sqlName.replaceFirst(" ", "(" + modifier + ") ");
          default -> sqlName;
        };
  }
}
