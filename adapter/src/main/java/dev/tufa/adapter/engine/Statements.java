package dev.tufa.adapter.engine;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.tufa.adapter.catalog.Broken;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.CatalogObject;
import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.catalog.CreateStatement;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.plan.PlanText;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Role;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDelete;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlInsert;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlUpdate;

/** Tells statements apart by their first words, plans them, and keeps recent plans. */
final class Statements {
  private static final int MAX_CACHED_CHARACTERS = 1 << 20;
  private static final int CHARACTERS_PER_PLAN = 2000;

  private static final List<String> STARTS =
      List.of("SELECT", "WITH", "VALUES", "TABLE", "(", "INSERT", "UPSERT", "UPDATE", "DELETE");

  private final Catalog catalog;
  private final Loads loads = new Loads();
  private final QueryShapes shapes = new QueryShapes();
  private final Cache<String, Planned> recent =
      CacheBuilder.newBuilder()
          .maximumWeight(MAX_CACHED_CHARACTERS)
          .<String, Planned>weigher((sql, plan) -> sql.length() + CHARACTERS_PER_PLAN)
          .build();

  /** Stops a running statement, by its id, for a user. */
  volatile ObjLongConsumer<Access> killer =
      (user, id) -> {
        throw new TufaException(ErrorCode.UNSUPPORTED, "KILL works through JDBC and the server.");
      };

  record Planned(CatalogScope scope, Statement statement) {}

  Statements(Catalog catalog) {
    this.catalog = catalog;
    catalog.addSystemTable(loads.table());
  }

  Planned plan(String sql, Access access) {
    CatalogScope scope = catalog.scope();
    Planned planned = recent.getIfPresent(sql);
    if (planned == null || planned.scope != scope) {
      planned =
          new Planned(
              scope,
              LiteralInsert.read(sql, template -> plan(template, access).statement)
                  .orElseGet(
                      () ->
                          shapes.plan(
                              sql, scope, text -> read(new SqlReader(text), scope, access))));
      if (planned.statement.isReusable()) {
        recent.put(sql, planned);
      }
    }
    return planned;
  }

  private Statement read(SqlReader reader, CatalogScope scope, Access access) {
    String sql = reader.text();
    if (reader.isAt("CREATE")) {
      return new Statement.Command(session -> create(sql, session));
    } else if (reader.isAt("DROP")) {
      return command(() -> catalog.drop(after("DROP", sql), access));
    } else if (reader.accept("ALTER")) {
      catalog.readKind(reader);
      boolean mayBeAbsent = reader.accept("IF", "EXISTS");
      String name = reader.objectName();
      if (mayBeAbsent && scope.find(name).isEmpty()) {
        return command(() -> {});
      }
      return reader.isAt("TEST")
          ? Query.ofTexts(List.of("status", "answer"), () -> test(after("ALTER", sql), access))
          : new Statement.Command(session -> alter(after("ALTER", sql), access));
    } else if (reader.isAt("COPY")) {
      return new Statement.Command(session -> Copy.run(after("COPY", sql), session, loads));
    } else if (reader.accept("TRUNCATE")) {
      return truncate(reader, scope);
    } else if (reader.accept("KILL")) {
      if (!(reader.expression().node() instanceof SqlNumericLiteral id) || !id.isInteger()) {
        throw new TufaException(ErrorCode.SYNTAX, "KILL takes a statement's id, from sys.queries.");
      }
      reader.end();
      return command(() -> killer.accept(access, id.longValue(true)));
    } else if (reader.accept("EXPLAIN")) {
      return explain(reader, scope, access);
    } else if (reader.accept("APPLY")) {
      return Deploying.apply(reader, catalog, access);
    } else if (reader.accept("SHOW", "CREATE")) {
      return Deploying.show(reader, catalog, access);
    } else if (reader.accept("SHOW")) {
      return Overview.show(reader, scope);
    } else if (reader.accept("DESCRIBE")) {
      return Overview.describe(reader, scope);
    }
    if (STARTS.stream().noneMatch(reader::isAt)) {
      throw reader.expected(
          "SELECT, INSERT, UPSERT, UPDATE, DELETE, TRUNCATE, COPY, CREATE, ALTER, DROP, KILL, EXPLAIN, SHOW or DESCRIBE");
    }
    SqlNode node = reader.statement().node();
    if (node instanceof SqlInsert insert && (insert.isUpsert() || reader.isAt("ON"))) {
      Upsert upsert = Upsert.plan(insert, reader, scope, access);
      reader.end();
      return upsert;
    }
    reader.end();
    if (node instanceof SqlInsert insert) {
      return Insert.plan(insert, scope, access);
    } else if (node instanceof SqlUpdate || node instanceof SqlDelete) {
      return TableChange.plan((SqlCall) node, scope);
    }
    return Query.plan(node, scope, access.files());
  }

  private static Statement truncate(SqlReader reader, CatalogScope scope) {
    boolean unused = reader.accept("TABLE") || reader.accept("STREAM");
    SqlIdentifier name = reader.identifier();
    reader.end();
    return TableChange.plan(new SqlDelete(name.getParserPosition(), name, null, null, null), scope);
  }

  private Result create(String sql, EngineSession session) {
    CreateAs filled = CreateAs.read(sql).orElse(null);
    if (filled != null) {
      return filled.run(session);
    }
    catalog.create(sql, session.access);
    return Result.Updated.NOTHING;
  }

  private static Statement command(Runnable work) {
    return new Statement.Command(
        session -> {
          work.run();
          return Result.Updated.NOTHING;
        });
  }

  private static SqlReader after(String word, String sql) {
    SqlReader reader = new SqlReader(sql);
    reader.expect(word);
    return reader;
  }

  private Result alter(SqlReader reader, Access access) {
    return altered(reader, access).alter(reader, access);
  }

  private Stream<List<String>> test(SqlReader reader, Access access) {
    CatalogObject object = altered(reader, access);
    reader.expect("TEST");
    reader.end();
    CatalogObject.Trial trial = object.test();
    return Stream.of(List.of(trial.status(), trial.answer()));
  }

  private CatalogObject altered(SqlReader reader, Access access) {
    ObjectKind kind = catalog.readKind(reader);
    access.require(kind.role(), "ALTER " + kind.keyword());
    reader.accept("IF", "EXISTS");
    SourceLocation position = reader.position();
    return catalog.get(kind, reader.objectName(), position).object();
  }

  private Statement explain(SqlReader reader, CatalogScope scope, Access access) {
    if (reader.isAt("CREATE")) {
      return Query.ofText(
          "sql", () -> CreateStatement.preview(catalog, after("EXPLAIN", reader.text()), access));
    }
    ObjectKind kind = catalog.acceptKind(reader).orElse(null);
    if (kind == null) {
      reader.accept("PLAN", "FOR");
      SqlNode query = reader.query().node();
      reader.end();
      String plan = PlanText.of(Query.plan(query, scope, access.files()).program().plan());
      return Query.ofText("plan", () -> plan);
    }
    if (kind.role() == Role.ADMIN) {
      access.require(Role.ADMIN, "EXPLAIN " + kind.keyword());
    }
    SourceLocation position = reader.position();
    Listing listing = catalog.get(kind, reader.objectName(), position);
    reader.end();
    if (kind.role() == Role.ADMIN && listing.object() instanceof Broken broken) {
      // Only an object that has opened knows which parts of its definition are secret.
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "The " + listing.describe() + " could not be opened: " + broken.cause());
    }
    return Query.ofText(
        "sql",
        () ->
            Objects.requireNonNullElse(
                listing.object().explain(), listing.entry().definition().ddl()));
  }
}
