package dev.pyferry.internal.scheduler;

import java.util.ArrayList;
import java.util.List;

/** A simulated created object. It checks that its calls all run on one worker, one at a time and in order. */
final class Created {
    final World.Thing thing;
    final List<Rows> inputs = new ArrayList<>();
    private final World world;
    private int lastStarted;

    Created(World world, List<World.Thing> plans) {
        this.world = world;
        thing = new World.Thing("object " + world.now, Definition.Kind.OBJECT, plans, null);
    }

    void starts(Rows input, FakeWorker worker) {
        world.check(worker.knows.contains(thing), () -> worker + " does not have " + thing);
        int place = inputs.indexOf(input);
        world.check(place >= lastStarted, () -> input.name(0) + " ran after a later call");
        inputs.subList(lastStarted, place).forEach(Rows::checkAllEnded);
        lastStarted = place;
    }

    boolean isLost() {
        return world.workers.values().stream().noneMatch(worker -> worker.knows.contains(thing) && !worker.isDead());
    }
}
