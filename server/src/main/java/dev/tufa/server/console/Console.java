package dev.tufa.server.console;

import dev.tufa.adapter.parse.Scripts;
import dev.tufa.server.http.Router;
import java.util.function.BiFunction;

/** The web console: its files, and the routes that only it uses. Each needs the server's login. */
public final class Console {
  static final String PATH = "/console/";

  private Console() {}

  public static void addRoutes(Router router) {
    router.add("GET", "/", new FileRoute());
    router.add("GET", PATH + "*", new FileRoute());
    router.add("POST", PATH + "upload", new UploadRoute());
    add(router, "status", Object.class, (visit, nothing) -> Inventory.status(visit));
    add(router, "objects", Object.class, (visit, nothing) -> Inventory.objects(visit));
    add(router, "outline", Outline.Request.class, Outline::of);
    add(router, "incidents", IncidentSearch.Request.class, IncidentSearch::answer);
    add(router, "deliveries", Deliveries.Request.class, Deliveries::answer);
    add(router, "fleet", Fleet.Request.class, Fleet::answer);
    add(router, "chart", KeyChart.Request.class, KeyChart::answer);
    add(router, "backtest", Backtest.Request.class, Backtest::answer);
    add(router, "split", Script.class, (visit, script) -> Scripts.locate(script.sql));
  }

  private record Script(String sql) {}

  private static <Q> void add(
      Router router, String name, Class<Q> request, BiFunction<Visit, Q, Object> answer) {
    router.add(
        "POST",
        PATH + name,
        exchange -> {
          Visit visit = new Visit(exchange);
          visit.respond(answer.apply(visit, visit.read(request)));
        });
  }
}
