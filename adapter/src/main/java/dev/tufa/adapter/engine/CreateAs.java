package dev.tufa.adapter.engine;

import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.catalog.Filling;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SqlErrors;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Role;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** {@code CREATE STREAM | TABLE [IF NOT EXISTS] name [WITH (...)] AS query}. */
public record CreateAs(
    String keyword, String name, boolean orReplace, boolean ifNotExists, SqlReader reader) {
  /** Empty for any other CREATE statement. */
  public static Optional<CreateAs> read(String sql) {
    SqlReader reader = new SqlReader(sql);
    reader.expect("CREATE");
    boolean orReplace = reader.accept("OR", "REPLACE");
    String keyword = Stream.of("STREAM", "TABLE").filter(reader::accept).findFirst().orElse(null);
    if (keyword == null) {
      return Optional.empty();
    }
    boolean ifNotExists = reader.accept("IF", "NOT", "EXISTS");
    String name = reader.objectName();
    return reader.isAt("AS") || reader.isAt("WITH")
        ? Optional.of(new CreateAs(keyword, name, orReplace, ifNotExists, reader))
        : Optional.empty();
  }

  /** The length of a text that happens to be in the query is no limit for later rows. */
  private static DataType storedType(DataType type) {
    return type.kind() == DataType.Kind.VARCHAR ? DataType.VARCHAR : type;
  }

  Result run(EngineSession session) {
    session.access.require(Role.WRITE, "CREATE " + keyword);
    Map<String, String> options = reader.options().asMap();
    reader.expect("AS");
    Fragment text = reader.query();
    reader.end();
    Listing old = session.catalog.scope().find(name).orElse(null);
    if (old != null && ifNotExists && !orReplace && old.kind().equals(keyword)) {
      return Result.Updated.NOTHING;
    } else if (old != null) {
      throw new TufaException(
          ErrorCode.DUPLICATE_OBJECT,
          "There is already the "
              + old.describe()
              + ", and AS SELECT replaces no rows. Choose another name, or DROP it.");
    }
    Query query = Query.plan(text.node(), session.catalog.scope(), session.access.files());
    if (query.live() || query.parameters().size() > 0) {
      throw text.position()
          .error(
              ErrorCode.UNSUPPORTED,
              query.live()
                  ? "A live query never ends. Remove STREAM, or keep its rows with CREATE MATERIALIZED VIEW."
                  : "CREATE takes no parameters. Write their values.");
    }
    String columns =
        query.columns().columns().stream()
            .map(column -> SqlText.name(column.name()) + " " + storedType(column.type()))
            .collect(joining(", ", " (", ")"));
    String ddl =
        "CREATE " + keyword + " " + SqlText.name(name) + columns + SqlText.options(options);
    try {
      return Filling.create(
          session.catalog,
          name,
          ddl,
          session.access,
          () -> session.execute("INSERT INTO " + SqlText.name(name) + " " + text.text()));
    } catch (TufaException e) {
      throw new TufaException(e.code(), SqlErrors.withoutLocation(e), e); // It is in our own text.
    }
  }
}
