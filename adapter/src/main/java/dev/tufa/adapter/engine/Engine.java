package dev.tufa.adapter.engine;

import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.function.UserFunctions;
import dev.tufa.adapter.model.ModelFile;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.plan.Planner;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.adapter.session.Session;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Tufa inside a Java program: its streams and rules, and the ways in and out. Safe across threads.
 */
public final class Engine implements AutoCloseable {
  private final Catalog catalog;
  private final Statements statements;

  private Engine(Catalog catalog) {
    this.catalog = catalog;
    this.statements = new Statements(catalog);
  }

  public static Engine open(EngineConfig config) {
    ModelFile model = config.model() == null ? ModelFile.NONE : ModelFile.read(config.model());
    return open(config, model);
  }

  /** Opens an engine with a model that does not come from {@link EngineConfig#model()}. */
  public static Engine open(EngineConfig config, ModelFile model) {
    ClassLoader libraries = UserFunctions.libraries(config.lib(), config.properties());
    FunctionTable functions = new FunctionTable();
    Stream.concat(
            UserFunctions.fromProperties(config.properties()).stream(), model.functions().stream())
        .forEach(function -> function.register(functions, libraries));
    Store store =
        config.data() == null
            ? Store.inMemory(config.clock())
            : Store.open(config.data(), config.clock());
    Engine engine =
        new Engine(
            new Catalog(
                store,
                functions,
                new Catalog.Surroundings(
                    config.data(),
                    libraries,
                    config.clock(),
                    config.externalUrl(),
                    config.queryMemory())));
    try {
      engine.catalog.restore();
      model.apply(engine.catalog);
    } catch (RuntimeException e) {
      engine.close();
      throw e;
    }
    return engine;
  }

  public Session session(Access access) {
    return new EngineSession(catalog, statements, access);
  }

  /** The fastest way to write rows to a stream. */
  public Appender appender(String stream) {
    return new Appender(Insert.target(catalog.scope(), stream, new SourceLocation(0, 0)));
  }

  /** Follows a stream, or a rule's output, from an offset: first the stored rows, then new ones. */
  public Cursor subscribe(String stream, long offset) {
    if (!(catalog.scope().relation(stream) instanceof StreamRelation relation)) {
      throw new TufaException(
          ErrorCode.INVALID_QUERY, stream + " has no offsets. Follow it with SELECT STREAM.");
    }
    return new QueryCursor(
        relation.schema(),
        cancelled -> catalog.execution(Schema.of(), List.of(), cancelled),
        Planner.scan(relation),
        true,
        new Cursor.Position(offset, 0),
        cursor -> {});
  }

  /** Adds a table to {@code sys}, whose rows are asked for at each query. */
  public void addSystemTable(String name, Schema schema, Supplier<Batch> rows) {
    catalog.addSystemTable(new RowsRelation(name, schema, () -> Feed.of(rows.get())));
  }

  /** Says who carries out KILL, given the user and the statement's id. */
  public void onKill(ObjLongConsumer<Access> killer) {
    statements.killer = killer;
  }

  /** The names of Tufa's own functions and the user's. */
  public List<String> functions() {
    return catalog.scope().functions().names();
  }

  public Catalog catalog() {
    return catalog;
  }

  @Override
  public void close() {
    catalog.close();
  }
}
