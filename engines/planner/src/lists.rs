//! Many short lists in two allocations.

#[derive(Clone)]
pub struct Lists<T> {
    /// List `i` is `items[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self::with_capacity(15)
    }
}

impl<T> Lists<T> {
    pub fn with_capacity(lists: usize) -> Self {
        let mut bounds = Vec::with_capacity(lists + 1);
        bounds.push(0);
        Self { bounds, items: Vec::with_capacity(2 * lists) }
    }

    /// Appends a list and returns its index.
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) -> u32 {
        self.items.extend(list);
        self.bounds.push(u32::try_from(self.items.len()).expect("the memory limit comes first"));
        self.len() as u32 - 1
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> + Clone {
        self.bounds.windows(2).map(|bounds| &self.items[bounds[0] as usize..bounds[1] as usize])
    }

    pub fn bytes(&self) -> usize {
        self.bounds.capacity() * size_of::<u32>() + self.items.capacity() * size_of::<T>()
    }
}

impl<T: Copy + Default> Lists<T> {
    /// Sorts items into `count` lists by their keys, keeping their order.
    pub fn grouped(count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut bounds = vec![0; count + 2];
        pairs.clone().for_each(|(key, _)| bounds[key as usize + 2] += 1);
        for index in 2..bounds.len() {
            bounds[index] += bounds[index - 1];
        }
        let mut items = vec![T::default(); bounds[count + 1] as usize];
        pairs.for_each(|(key, item)| {
            let next = &mut bounds[key as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        bounds.pop();
        Self { bounds, items }
    }
}

impl Lists<u32> {
    /// For each item below `count`, the indexes of the lists that hold it.
    pub fn inverted(&self, count: usize) -> Self {
        Self::grouped(count, self.iter().zip(0..).flat_map(|(list, index)| list.iter().map(move |&item| (item, index))))
    }
}

impl<T> std::ops::Index<u32> for Lists<T> {
    type Output = [T];

    #[inline(always)]
    fn index(&self, index: u32) -> &[T] {
        let bounds = &self.bounds[index as usize..index as usize + 2];
        &self.items[bounds[0] as usize..bounds[1] as usize]
    }
}
