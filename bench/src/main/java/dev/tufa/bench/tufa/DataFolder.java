package dev.tufa.bench.tufa;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.testing.Sql;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.Consumer;

/** Makes data folders that hold history. */
public final class DataFolder {
  private DataFolder() {}

  /** Creates a stream, fills it, and closes the folder once all its rows are in column files. */
  public static void fill(Path folder, String stream, String create, Consumer<Engine> filler)
      throws SQLException {
    try (Engine engine = Engine.open(EngineConfig.inMemory().withData(folder));
        Sql sql = new Sql(EmbeddedDriver.connect(engine))) {
      sql.run(create);
      filler.accept(engine);
      ((StreamRelation) engine.catalog().scope().relation(stream)).log().compact();
    }
  }
}
