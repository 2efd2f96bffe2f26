package dev.tufa.adapter.engine;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.catalog.Writable;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Role;
import dev.tufa.formats.file.DataFile;
import dev.tufa.formats.file.FileBatches;
import dev.tufa.formats.file.FileExport;
import dev.tufa.streaming.error.ErrorCode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * {@code COPY name [(columns)] FROM 'path'} and {@code COPY name | (query) TO 'path'}, with
 * options.
 */
final class Copy {
  private Copy() {}

  static Result run(SqlReader reader, EngineSession session, Loads loads) {
    session.access.require(Role.WRITE, "COPY");
    if (reader.accept("(")) {
      SqlNode query = reader.query().node();
      reader.expect(")");
      return export(query, reader, session);
    }
    SourceLocation position = reader.position();
    String name = reader.objectName();
    if (reader.isAt("TO")) {
      return export(
          new SqlReader(
                  "SELECT * FROM "
                      + SqlText.name(session.catalog.scope().get(name, position).name()))
              .query()
              .node(),
          reader,
          session);
    }
    Writable target = Insert.target(session.catalog.scope(), name, position);
    List<SqlIdentifier> names =
        !reader.isAt("(")
            ? List.of()
            : reader.bracketed(
                () -> {
                  SourceLocation at = reader.position();
                  return new SqlIdentifier(reader.name(), new SqlParserPos(at.line(), at.column()));
                });
    List<Integer> columns = Assignment.columns(requireNonNull(target.relation()), names);
    reader.expect("FROM");
    String pattern = reader.string();
    Path path = session.access.files().resolve(pattern);
    DataFile file = DataFile.of(pattern, session.access.files()::resolve, null, options(reader));
    try (Loads.Load load = loads.begin(name, path);
        FileBatches batches =
            file.load(
                target.schema().select(columns), columns.indexOf(target.timeColumn()), load)) {
      return target.write(
          Writable.changed(
              batches.once(),
              rows -> {
                session.checkOpen();
                return Assignment.spread(rows, columns, target.schema());
              }),
          true);
    }
  }

  private static Map<String, String> options(SqlReader reader) {
    if (reader.isAt("(")) {
      throw reader.expected("options written WITH (name = value, ...)");
    }
    Map<String, String> options = reader.options().asMap();
    reader.end();
    return options;
  }

  private static Result export(SqlNode node, SqlReader reader, EngineSession session) {
    reader.expect("TO");
    Path path = session.access.files().resolve(reader.string());
    Map<String, String> options = options(reader);
    Query query = Query.plan(node, session.catalog.scope(), session.access.files());
    if (query.live()) {
      throw SourceLocation.of(node)
          .error(
              ErrorCode.UNSUPPORTED,
              "COPY cannot write a live query. Remove STREAM, or use CREATE SINK.");
    }
    try (Cursor cursor = session.open(query, List.of(), null)) {
      return new Result.Updated(
          FileExport.write(path, options, query.columns(), () -> cursor.next(0)),
          cursor.warnings());
    }
  }
}
