//! Where paths meet.

use super::*;

impl Builder<'_> {
    /// Sends the current path to a later instruction.
    pub(super) fn jump_to(&mut self, path: Option<Env>, offset: u32) {
        let index = self.unit.analysis.index_of(offset);
        path.into_iter().for_each(|path| self.unit.pending.entry(index).or_default().push(path));
    }

    /// Sets the current path aside until the walk reaches an instruction.
    pub(super) fn wait_at(&mut self, index: usize) {
        self.take_path().into_iter().for_each(|path| self.unit.pending.entry(index).or_default().push(path));
    }

    pub(super) fn merge_pending(&mut self, index: usize) {
        let Some(jumps) = self.unit.pending.remove(&index) else { return };
        let paths: Vec<Env> = self.take_path().into_iter().chain(jumps).collect();
        let mut paths = self.thread_jumps(paths, index);
        paths.iter_mut().for_each(|path| self.forget_dead(path, index));
        self.join(paths);
    }

    /// Forgets the registers that are not live before an instruction, and the virtual objects that only they held.
    pub(super) fn forget_dead(&self, path: &mut Env, index: usize) {
        let (live, count) = (self.unit.analysis.live_in(index), path.values.len() - 2);
        (0..count).filter(|&register| !live.has(register)).for_each(|register| path.values[register] = DEAD);
        if !live.has_accumulator() {
            path.values[count] = DEAD;
        }
        path.result = DEAD;
        if path.objects.is_empty() {
            return;
        }
        let own = [self.unit.closure, self.unit.receiver]
            .into_iter()
            .chain(self.unit.new_object)
            .chain(self.unit.arguments.iter().copied());
        let callers = self.graph.frame_chain(self.unit.caller).flat_map(FrameState::values);
        let is_virtual = |id: &NodeId| self.graph[*id].op == Op::Virtual;
        let mut unvisited: Vec<NodeId> =
            path.values.iter().copied().chain(own).chain(callers).filter(is_virtual).collect();
        let mut reached = FxHashSet::default();
        while let Some(id) = unvisited.pop() {
            if let (true, Some(graph::Object::Virtual(_, contents))) =
                (reached.insert(id), find_object(&path.objects, id))
            {
                unvisited.extend(contents.iter().copied().filter(is_virtual));
            }
        }
        if reached.len() < path.objects.len() {
            Arc::make_mut(&mut path.objects).retain(|entry| reached.contains(&entry.0));
        }
    }

    /// Runs `build` at the end of a path that is not the current one.
    pub(super) fn on_path<T>(&mut self, path: &mut Env, build: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.env, path);
        let result = build(self);
        std::mem::swap(&mut self.env, path);
        result
    }

    /// Makes the meeting of these paths current, and gives their result.
    pub(super) fn join(&mut self, mut paths: Vec<Env>) -> Option<NodeId> {
        if paths.len() <= 1 {
            self.resume(paths.pop())?;
            return Some(std::mem::replace(&mut self.env.result, DEAD));
        }
        for path in &mut paths {
            self.graph[path.block].is_edge = !self.graph[path.block].is_placed;
            path.values.push(path.result);
        }
        while self.allocate_differing_objects(&mut paths) {}
        let predecessors: Vec<BlockId> = paths.iter().map(|path| path.block).collect();
        let block = self.graph.add_block(&predecessors);
        let mut phis = FxHashMap::default();
        let mut meet = |builder: &mut Self, paths: &mut [Env], inputs: Vec<NodeId>| match inputs[0] {
            _ if inputs.contains(&DEAD) => DEAD,
            first if inputs.iter().all(|&input| input == first) => first,
            _ => *phis.entry(inputs).or_insert_with_key(|inputs| builder.add_phi(block, paths, inputs)),
        };

        let mut values = paths[0].values.clone();
        for (index, value) in values.iter_mut().enumerate() {
            if paths.iter().any(|path| path.values[index] != *value) {
                let inputs = paths.iter().map(|path| path.values[index]).collect();
                *value = meet(self, &mut paths, inputs);
            }
        }
        let mut objects = paths[0].objects.clone();
        if paths.iter().any(|path| !Arc::ptr_eq(&path.objects, &objects)) {
            let merged = objects.iter().filter_map(|(id, first)| {
                let versions: Vec<graph::Object> =
                    paths.iter().map(|path| find_object(&path.objects, *id).cloned()).collect::<Option<_>>()?;
                let column = |index: usize| versions.iter().map(|version| objects::part(version, index)).collect();
                Some((
                    *id,
                    match first {
                        graph::Object::Allocated(_) => graph::Object::Allocated(meet(self, &mut paths, column(0))),
                        graph::Object::Virtual(layout, contents) => {
                            let contents =
                                (0..contents.len()).map(|index| meet(self, &mut paths, column(index))).collect();
                            graph::Object::Virtual(*layout, Arc::new(contents))
                        }
                    },
                ))
            });
            objects = Arc::new(merged.collect());
        }
        paths.iter_mut().for_each(|path| _ = self.on_path(path, |builder| builder.effect(Op::Jump, &[])));
        let result = values.pop();
        let (memory, shapes) = memory::common_knowledge(&paths);
        self.resume(Some(Env { block, values, result: DEAD, memory, shapes, objects }));
        self.block();
        result.map(|result| self.resolve(result))
    }

    /// An object stays virtual past a merge only if it is the same one, of the same shape, on every path. Says whether
    /// it had to allocate any.
    fn allocate_differing_objects(&mut self, paths: &mut [Env]) -> bool {
        if paths.iter().all(|path| path.objects.is_empty()) {
            return false;
        }
        let mut doomed: Vec<(usize, NodeId)> = Vec::new();
        let mut compare = |column: Vec<NodeId>| {
            if !column.contains(&DEAD) && column.iter().any(|&value| value != column[0]) {
                doomed.extend(column.into_iter().enumerate());
            }
        };
        (0..paths[0].values.len()).for_each(|index| compare(paths.iter().map(|path| path.values[index]).collect()));
        let mut mixed = Vec::new();
        for (id, first) in paths[0].objects.iter() {
            let Some(versions) = paths.iter().map(|path| find_object(&path.objects, *id)).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let is_alike = |version: &&graph::Object| {
                matches!(version, graph::Object::Virtual(..)) && objects::part(version, 0) == objects::part(first, 0)
            };
            match first {
                graph::Object::Virtual(_, contents) if versions.iter().all(is_alike) => {
                    (1..contents.len()).for_each(|index| {
                        compare(versions.iter().map(|version| objects::part(version, index)).collect())
                    });
                }
                _ => mixed.extend((0..paths.len()).map(|path| (path, *id))),
            }
        }
        let mut allocated_any = false;
        for (path, id) in doomed.into_iter().chain(mixed) {
            if matches!(find_object(&paths[path].objects, id), Some(graph::Object::Virtual(..))) {
                self.on_path(&mut paths[path], |builder| builder.materialize(id));
                allocated_any = true;
            }
        }
        allocated_any
    }

    /// The form for a phi of these values, given with what is known of each on its path.
    pub(super) fn phi_rep(inputs: &[(Rep, Info)]) -> Rep {
        let has = |rep: Rep| inputs.iter().any(|input| input.0 == rep);
        match () {
            _ if !inputs.iter().all(|input| input.1.is(Type::NUMBER)) || !(has(Rep::Int) || has(Rep::Float)) => {
                Rep::Tagged
            }
            _ if inputs.iter().all(|input| input.0 == Rep::Int || input.1.is(Type::SMI)) => Rep::Int,
            _ => Rep::Float,
        }
    }

    pub(super) fn describe(&self, value: NodeId) -> (Rep, Info) {
        let value = self.resolve(value);
        let original = self.original(value);
        (self.natural_rep(value), self.info(value).intersection(self.info(original)))
    }

    fn add_phi(&mut self, block: BlockId, paths: &mut [Env], values: &[NodeId]) -> NodeId {
        let described: Vec<(Rep, Info)> = paths
            .iter_mut()
            .zip(values)
            .map(|(path, &value)| self.on_path(path, |builder| builder.describe(value)))
            .collect();
        let mut rep = Self::phi_rep(&described);
        let is_int = |builder: &mut Self, value: NodeId| {
            builder.natural_rep(value) == Rep::Int || builder.info(builder.original(value)).is(Type::SMI)
        };
        if rep == Rep::Int
            && !paths.iter_mut().zip(values).all(|(path, &value)| self.on_path(path, |builder| is_int(builder, value)))
        {
            rep = Rep::Float;
        }
        let inputs: Vec<NodeId> = paths
            .iter_mut()
            .zip(values)
            .map(|(path, &value)| self.on_path(path, |builder| builder.convert_to(value, rep)))
            .collect();
        let mut info = described.iter().map(|input| input.1).reduce(Info::union).unwrap_or(Type::all().into());
        match rep {
            Rep::Int => info = info.range.unwrap_or(Range::INT32).intersection(Range::INT32).into(),
            // Its inputs are no longer sums whose low bits are at hand.
            Rep::Float => info = Type::NUMBER.into(),
            _ => {}
        }
        let phi = self.create(Op::Phi(rep), &inputs, info, block);
        self.graph[block].phis.push(phi);
        phi
    }
}
