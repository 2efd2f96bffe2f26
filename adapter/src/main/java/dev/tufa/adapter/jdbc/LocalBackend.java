package dev.tufa.adapter.jdbc;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Prepared;
import dev.tufa.adapter.session.Session;
import dev.tufa.jdbc.backend.Backend;
import dev.tufa.jdbc.backend.CatalogListing;
import dev.tufa.jdbc.backend.Command;
import dev.tufa.jdbc.backend.Signature;
import dev.tufa.streaming.function.Functions;

/** One user's way into an engine of this process. Embedded JDBC and the server both use it. */
public final class LocalBackend implements Backend {
  final Engine engine;
  final Access access;
  final String client;
  final Activity activity;
  private final Runnable release;

  /** The client's address is for {@code sys.queries}. Closing this leaves the engine open. */
  public LocalBackend(Engine engine, Access access, String client) {
    this(engine, access, client, () -> {});
  }

  LocalBackend(Engine engine, Access access, String client, Runnable release) {
    this.engine = engine;
    this.access = access;
    this.client = client;
    this.activity = Activity.of(engine);
    this.release = release;
  }

  @Override
  public Signature describe(String sql) {
    try (Session session = engine.session(access)) {
      Prepared prepared = session.prepare(sql);
      return new Signature(
          prepared.columns(), prepared.parameters(), prepared.kind() == Prepared.Kind.INSERT);
    }
  }

  @Override
  public LocalExecution newExecution(Command command) {
    return new LocalExecution(this, command);
  }

  @Override
  public CatalogListing catalog() {
    try (Session session = engine.session(access)) {
      return new CatalogListing(
          session.tables().stream()
              .map(
                  table ->
                      new CatalogListing.Table(
                          table.schema(), table.name(), table.kind(), table.columns(), table.key()))
              .toList(),
          engine.functions().stream().map(LocalBackend::function).toList());
    }
  }

  /** A user's function may have many signatures, so its arguments are not listed. */
  private static CatalogListing.Function function(String name) {
    return Functions.find(name)
        .map(known -> new CatalogListing.Function(name, known.minArguments(), known.maxArguments()))
        .orElse(new CatalogListing.Function(name, 0, 0));
  }

  @Override
  public boolean isAlive(int timeoutSeconds) {
    return true;
  }

  @Override
  public Engine wrapped() {
    return engine;
  }

  @Override
  public void close() {
    release.run();
  }
}
